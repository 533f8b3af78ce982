#include "harness/engine/executor/store_limits.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

std::int64_t most_stored_bytes(const Scenario& scenario) {
  return limits::stored_bytes + limits::more_stored_bytes_for_each_order * scenario.workload.size();
}

// Such as " The job at line 3 runs every 1s."
std::string jobs_in(const Scenario& scenario) {
  std::string text;
  for (std::uint32_t application = 0; application <= scenario.applications.size(); ++application) {
    const Strategy& strategy = scenario.strategy_of(application);
    for (const auto& [period, line] : strategy.program->jobs) {
      text += fmt::format(" The job {}{} runs every {}.",
                          line > 0 ? fmt::format("at line {} of ", line) : "of ", strategy.name,
                          format_duration(period));
    }
  }
  return text;
}

}  // namespace

std::optional<Service> overfull_store(const World& world, database::Storage& rows) {
  const std::int64_t most = most_stored_bytes(world.scenario);
  if (rows.holds_more_than(most)) return Service::database;
  if (world.redis.keyspace.used_bytes() > most) return Service::redis;
  if (world.gateway.used_bytes() > most) return Service::gateway;
  return std::nullopt;
}

void refuse_overfull_store(const Scenario& scenario, Service store, int line, Time at) {
  const std::string cause = fmt::format(
      "after {} of simulated time, {} holds more than the limit of {} MiB for this run.{} Leave "
      "out the writes that cannot affect an order, or delete them again",
      format_duration(std::chrono::ceil<std::chrono::minutes>(at.time_since_epoch())),
      store == Service::redis ? "Redis" : fmt::format("the {}", name_of(store)),
      most_stored_bytes(scenario) >> 20U, jobs_in(scenario));
  if (scenario.strategy.lua && scenario.applications.empty())
    refuse({line, cause, *scenario.strategy.lua});
  throw InputError(fmt::format("{}: {}", scenario.name, cause));
}

}  // namespace idemsim::harness
