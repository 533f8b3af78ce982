#include "studies/verify/subject.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/handler_settings.hpp"
#include "harness/search/worlds.hpp"
#include "harness/spec/pipeline.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::studies {
namespace {

using harness::Override;
using harness::Scenario;

constexpr std::string_view second_payment_setting = "workload.second_payment_share";

// Whether the handler is a built-in recipe that is named on its own.
bool is_a_recipe(const VerifyRequest& request) {
  if (request.own_handler || !request.scenario_path.empty()) return false;
  return request.strategy.find("lua") == nullptr ||
         std::ranges::count(strategies::lua::patterns(), request.strategy.text, &Embedded::name) >
             0;
}

// A recipe states these besides, as does the copy of it that `idemsim new` writes.
constexpr auto settings_of_recipes = std::to_array<std::string_view>(
    {"gateway.timeout=80s", "gateway.http_retries=0", "consumer.auto.offset.reset=earliest"});

// No framework has a default for this. Whoever retries without limit has chosen some back-off.
bool retries_for_ever_with_no_back_off(const Scenario& world) {
  bool retries_for_ever = false;
  for (std::uint32_t application = 0; application <= world.applications.size(); ++application)
    retries_for_ever |= !world.kafka_of(application).client.max_attempts;
  return retries_for_ever && world.kafka.client.backoff == Duration::zero();
}

template <class Assignments>
std::vector<Override> parsed(const Assignments& assignments) {
  std::vector<Override> settings;
  settings.reserve(assignments.size());
  for (const auto& assignment : assignments)
    settings.push_back(harness::parse_override(assignment));
  return settings;
}

}  // namespace

Subject::Subject(VerifyRequest request, Added added)
    : request_(std::move(request)),
      added_(std::move(added)),
      main_world_{.name = "one-order", .file = harness::world_named("one-order").file} {
  std::vector<Override> defaults{harness::make_override("strategy", request_.strategy)};
  // A scenario's own handler does not win over that scenario's settings.
  defaults.front().value.overrides = request_.scenario_path.empty();
  std::vector<Override> given;
  for (const Override& setting : request_.settings) {
    if (setting.name() == second_payment_setting) continue;
    refuse_if_it_changes_the_world(setting);
    (setting.is_default ? defaults : given).push_back(setting);
  }

  const auto read_again = [&] {
    main_world_.overrides = defaults;
    std::ranges::copy(given, std::back_inserter(main_world_.overrides));
    main_world_.scenario = read(main_world_);
  };
  // Which defaults are needed depends on the settings so far, so the world is read again each time.
  const auto add_defaults = [&](std::vector<Override> more) {
    for (Override& setting : more) {
      setting.is_default = true;
      defaults.push_back(std::move(setting));
    }
    if (!more.empty()) read_again();
  };
  read_again();
  add_defaults(parsed(added_.defaults));
  if (is_a_recipe(request_)) {
    add_defaults(parsed(recommended_settings(scenario())));
    add_defaults(parsed(settings_of_recipes));
  }
  if (retries_for_ever_with_no_back_off(scenario()) && !states("client.backoff"))
    add_defaults(parsed(growing_back_off()));
  if (assumes_the_earliest_offset())
    add_defaults(parsed(std::array{"consumer.auto.offset.reset=earliest"}));
  add_defaults(outputs());
}

Scenario Subject::read(const VerifyWorld& world) const {
  Scenario composed = world.file.read(world.overrides);
  if (request_.own_handler) composed.strategy = *request_.own_handler;
  return composed;
}

VerifyWorld Subject::in(std::string_view world) const {
  VerifyWorld composed{std::string(world), harness::world_named(world).file, main_world_.overrides};
  composed.scenario = read(composed);
  return composed;
}

std::vector<std::string> Subject::warnings() const {
  std::vector<std::string> all;
  main_world_.file.read(main_world_.overrides, all);
  return all;
}

// A handler on its own has no scenario to list its topics and its effects in.
std::vector<Override> Subject::outputs() const {
  using Kind = harness::Value::Kind;
  std::vector<std::string> names = scenario().strategy.program->topics;
  std::ranges::copy(added_.topics, std::back_inserter(names));
  harness::Value topics{Kind::array};
  for (const std::string& name : names) {
    if (std::ranges::count(harness::pipeline_of(scenario()).topics, name,
                           &kafka::TopicSettings::name) == 0)
      topics.items.push_back(harness::flag_value(name, "verify"));
  }
  harness::Value effects{Kind::object};
  for (const std::string& name : added_.effects)
    effects.items.emplace_back(harness::flag_value("exactly-once", "verify")).key = name;

  std::vector<Override> all;
  if (request_.scenario_path.empty() && !topics.items.empty())
    all.push_back(harness::make_override("topics", std::move(topics)));
  if (!effects.items.empty()) all.push_back(harness::make_override("effects", std::move(effects)));
  return all;
}

std::optional<harness::Value> Subject::stated_value(std::string_view setting) const {
  if (const harness::Value* given = given_value(request_, setting)) return *given;
  for (std::uint32_t application = 0; application <= scenario().applications.size();
       ++application) {
    for (const Override& stated : settings_stated_by(scenario().strategy_of(application))) {
      if (stated.name() == setting) return stated.value;
    }
  }
  return std::nullopt;
}

bool Subject::states(std::string_view setting) const {
  const bool by_a_recipe =
      is_a_recipe(request_) &&
      std::ranges::count(parsed(settings_of_recipes), setting, &Override::name) > 0;
  return by_a_recipe || stated_value(setting);
}

bool Subject::assumes_the_earliest_offset() const {
  return !request_.has_config && !states("consumer.auto.offset.reset");
}

bool Subject::has_second_payments() const {
  const std::optional<harness::Value> share = stated_value(second_payment_setting);
  return share && harness::read_real(*share, 0, 0.5) > 0;
}

std::string Subject::outputs_seen() const {
  return fmt::format("{}/{}/", fmt::join(added_.topics, ","), fmt::join(added_.effects, ","));
}

Subject Subject::with_defaults(const std::vector<std::string>& defaults) const {
  Added more = added_;
  more.defaults.insert(more.defaults.end(), defaults.begin(), defaults.end());
  return {request_, std::move(more)};
}

std::optional<Subject> Subject::with_output(
    const strategies::lua::HandlerBug::Output& output) const {
  Added more = added_;
  const strategies::Program& program = *scenario().strategy.program;
  const std::vector<std::string>& named = output.is_a_topic ? program.topics : program.effects;
  std::vector<std::string>& seen = output.is_a_topic ? more.topics : more.effects;
  if (std::ranges::count(named, output.name) + std::ranges::count(seen, output.name) > 0)
    return std::nullopt;
  seen.push_back(output.name);
  return Subject(request_, std::move(more));
}

}  // namespace idemsim::studies
