// Reads a scenario's "strategy": a built-in strategy with its options, or a Lua handler.
#include <algorithm>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/parts.hpp"

namespace idemsim::harness {
namespace {

using strategies::Options;

Duration Options::* duration_option(std::string_view name) {
  if (name == "ttl") return &Options::ttl;
  if (name == "retry_after") return &Options::retry_after;
  if (name == "lock_timeout") return &Options::lock_timeout;
  if (name == "idle_timeout") return &Options::idle_timeout;
  if (name == "lease") return &Options::lease;
  if (name == "redis_timeout") return &Options::redis_timeout;
  return &Options::park_after;
}

}  // namespace

const strategies::BuiltIn& read_strategy_name(const Value& name) {
  std::vector<std::string_view> all;
  for (const auto& built_in : strategies::catalogue()) all.push_back(built_in.name);
  if (names_a_handler(name)) name.refuse("this strategy is written in Lua, so it has no options");
  return strategies::catalogue()[read_choice(name, "strategy", all)];
}

std::string strategy_name(const Value& strategy) {
  const Value& name = strategy.kind == Value::Kind::object ? required(strategy, "name") : strategy;
  return strategy.find("lua") != nullptr ? read_name(name)
                                         : std::string(read_strategy_name(name).name);
}

Strategy read_strategy(const Value& strategy, const Scenario& scenario) {
  const bool has_options = strategy.kind == Value::Kind::object;
  if (strategy.find("lua") != nullptr) return read_lua_strategy(strategy);
  const auto& built_in = read_strategy_name(has_options ? required(strategy, "name") : strategy);

  Options options = built_in.defaults;
  options.park_after = scenario.gateway.key_retention * 9 / 10;
  options.charges_a_row = scenario.charge == ChargeKind::database;
  for (const Value& option : strategy.items) {
    if (option.key == "name") continue;
    if (std::ranges::count(built_in.options, option.key) == 0) {
      option.refuse(unknown(fmt::format("{} option", built_in.name), option.key, built_in.options));
    }
    if (option.key == "key") {
      options.key = read_enum<strategies::KeyKind>(option, "kind of key");
    } else if (option.key == "pitfall") {
      options.pitfall = read_enum<strategies::Pitfall>(option, "pitfall");
    } else if (option.key == "gateway_key") {
      options.gateway_key = read_bool(option);
    } else {
      options.*duration_option(option.key) = read_duration(option, std::chrono::milliseconds(1));
    }
  }
  return {std::string(built_in.name), built_in.program(options), &built_in, options};
}

}  // namespace idemsim::harness
