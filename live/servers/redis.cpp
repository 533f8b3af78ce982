#include "live/servers/redis.hpp"

#include <sstream>

#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"
#include "live/servers/installation.hpp"
#include "live/servers/registry.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

std::filesystem::path redis_program(const std::string& name) {
  return require_program(name, name, "redis-server");
}

}  // namespace

std::vector<LaunchOptions> RedisServer::launches() {
  return {{{redis_program("redis-server"), "--bind", "127.0.0.1", "--port",
            std::to_string(port.number()), "--save", "", "--maxmemory",
            std::to_string(settings_.maxmemory), "--maxmemory-policy",
            std::string(harness::name_of(settings_.eviction))},
           workspace.log("redis"),
           own_folder()}};
}

std::string RedisServer::run(const std::vector<std::string>& command) {
  LaunchOptions client{
      {redis_program("redis-cli"), "-e", "-h", "127.0.0.1", "-p", std::to_string(port.number())},
      workspace.log("redis-cli")};
  client.command.insert(client.command.end(), command.begin(), command.end());
  return output_of(client, "Redis's " + command.front());
}

std::map<std::string, Duration> RedisServer::times_to_live() {
  constexpr const char* script = R"(
    local lines = {}
    for database = 0, 15 do
      redis.call('SELECT', database)
      for _, key in ipairs(redis.call('KEYS', '*')) do
        local name = key:gsub('[%z%c]', '?')
        lines[#lines + 1] = string.format('%d %s', redis.call('PTTL', key), name)
      end
    end
    return lines)";
  std::istringstream lines(run({"EVAL", script, "0"}));
  std::map<std::string, Duration> times;
  std::string key;
  for (std::int64_t left = 0; lines >> left && std::getline(lines.ignore(), key);) {
    if (left <= 0) continue;
    left = std::min<std::int64_t>(left, harness::limits::duration / 1ms);
    times[key] = std::max<Duration>(times[key], left * 1ms);
  }
  return times;
}

// After a TCP reset, Lettuce fails the first waiting command, which the fault `fail` already plays.
// It sends its commands again, as the model does, only after an orderly close.
ServerKind redis_kind() {
  return {.name = "Redis",
          .key = "redis",
          .role = Service::redis,
          .protocol = redis_protocol,
          .ports = {6379, 6380},
          .is_spoken_in =
              [](std::string_view bytes) {
                return bytes.starts_with('*') || bytes.starts_with("PING\r");
              },
          .timeout_in = [](const harness::Scenario& scenario) { return scenario.redis.timeout; },
          .how_to_turn_tls_off = "Turn TLS off in its Redis settings",
          .is_closed_in_order = true,
          .find_program = [] { return redis_program("redis-server"); }};
}

}  // namespace idemsim::live
