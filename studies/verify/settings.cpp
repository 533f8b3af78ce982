#include "studies/verify/settings.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/handler_settings.hpp"
#include "harness/spec/pipeline.hpp"
#include "strategies/catalogue/program.hpp"
#include "strategies/lua/handler.hpp"

namespace idemsim::studies {

namespace {

using harness::Override;
using harness::Scenario;

constexpr std::string_view second_payment_setting = "workload.second_payment_share";

bool changes_the_world(const Override& setting) {
  const std::string name = setting.name();
  return setting.section == "workload" || name == "script" || name == "group.members" ||
         name == "topic.partitions";
}

void refuse_if_it_changes_the_world(const Override& setting) {
  if (changes_the_world(setting)) {
    setting.value.refuse(
        "verify chooses the orders, consumers, partitions and faults itself; to search a world of "
        "your own, use `idemsim explore`");
  }
  if (setting.name() == "strategy")
    setting.value.refuse("give the handler as verify's first argument");
}

std::optional<harness::Value> stated_value(const VerifyRequest& request, const Scenario& world,
                                           std::string_view setting) {
  if (const harness::Value* given = given_value(request, setting)) return *given;
  for (std::uint32_t application = 0; application <= world.applications.size(); ++application) {
    for (const Override& stated : settings_stated_by(world.strategy_of(application))) {
      if (stated.name() == setting) return stated.value;
    }
  }
  return std::nullopt;
}

// The error policy and the timeout of the shipped handlers.
std::vector<std::string> recommended_settings(const Scenario& world) {
  const kafka::ClientSettings& client = world.kafka.client;
  std::vector<std::string> all{"database.timeout=30s"};
  if (client.retry == kafka::Retry::topics) return all;
  all.emplace_back("client.on_exhausted=dead-letter");
  // Only Spring knows that a malformed record is not worth retrying.
  if (client.kind == kafka::ClientKind::spring) all.emplace_back("client.max_attempts=unlimited");
  return all;
}

// A recipe states these besides, as does the copy of it that `idemsim new` writes.
constexpr auto settings_of_recipes =
    std::to_array<std::string_view>({"gateway.timeout=80s", "gateway.http_retries=0"});

// No framework has a default for this. Whoever retries without limit has chosen some back-off.
bool retries_for_ever_with_no_back_off(const Scenario& world) {
  bool retries_for_ever = false;
  for (std::uint32_t application = 0; application <= world.applications.size(); ++application)
    retries_for_ever |= !world.kafka_of(application).client.max_attempts;
  return retries_for_ever && world.kafka.client.backoff == Duration::zero();
}

// A handler on its own has no scenario to list its topics and its effects in.
std::vector<Override> outputs_of(const VerifyRequest& request, const Scenario& world) {
  using Kind = harness::Value::Kind;
  std::vector<std::string> names = world.strategy.program->topics;
  std::ranges::copy(request.seen_topics, std::back_inserter(names));
  harness::Value topics{Kind::array};
  for (const std::string& name : names) {
    if (std::ranges::count(harness::pipeline_of(world).topics, name, &kafka::TopicSettings::name) ==
        0)
      topics.items.push_back(harness::flag_value(name, "verify"));
  }
  harness::Value effects{Kind::object};
  for (const std::string& name : request.seen_effects)
    effects.items.emplace_back(harness::flag_value("exactly-once", "verify")).key = name;

  std::vector<Override> outputs;
  if (request.scenario_path.empty() && !topics.items.empty())
    outputs.push_back(harness::make_override("topics", std::move(topics)));
  if (!effects.items.empty())
    outputs.push_back(harness::make_override("effects", std::move(effects)));
  return outputs;
}

template <class Assignments>
std::vector<Override> parsed(const Assignments& assignments) {
  std::vector<Override> settings;
  settings.reserve(assignments.size());
  for (const auto& assignment : assignments)
    settings.push_back(harness::parse_override(assignment));
  return settings;
}

bool calls_an_outside_service(const Scenario& world) {
  return world.charge == ChargeKind::gateway ||
         std::ranges::count(harness::pipeline_of(world).effects, "", &ExpectedEffect::topic) > 0;
}
bool has_workers(const Scenario& world) { return world.kafka.client.has_workers(); }

constexpr auto differences = std::to_array<LibraryDifference>({
    {.setting = "gateway.http_retries",
     .other_value = "1",
     .world = "one-order",
     .if_in_use = "the HTTP client repeats a request after a 429 or a 503, as Apache HttpClient 5 "
                  "does by default",
     .if_not_in_use = "the HTTP client never repeats a request by itself, as Apache HttpClient 5 "
                      "does by default after a 429 or a 503",
     .applies_to = calls_an_outside_service},
    {.setting = "gateway.timeout",
     .other_value = "none",
     .world = "one-order",
     .if_in_use = "the HTTP client has no timeout, as the JDK's has none by default",
     .if_not_in_use = "the HTTP client has a timeout",
     .applies_to = calls_an_outside_service},
    {.setting = "client.drain_workers",
     .other_value = "false",
     .world = "one-poll",
     .if_in_use = "the application does not wait for its worker threads when it shuts down",
     .if_not_in_use = "the application waits for its worker threads when it shuts down",
     .applies_to = has_workers},
});

}  // namespace

VerifyWorld with_settings_of(const VerifyRequest& request, harness::ScenarioFile world) {
  std::vector<Override> defaults{harness::make_override("strategy", request.strategy)};
  // A scenario's own handler does not win over that scenario's settings.
  defaults.front().value.overrides = request.scenario_path.empty();
  std::vector<Override> given;
  for (const Override& setting : request.settings) {
    if (setting.name() == second_payment_setting) continue;
    refuse_if_it_changes_the_world(setting);
    (setting.is_default ? defaults : given).push_back(setting);
  }

  VerifyWorld loaded{.name = world.source(), .file = std::move(world)};
  const auto read = [&] {
    loaded.overrides = defaults;
    std::ranges::copy(given, std::back_inserter(loaded.overrides));
    loaded.scenario = loaded.file.read(loaded.overrides);
    if (request.own_handler) loaded.scenario.strategy = *request.own_handler;
  };
  // Which defaults are needed depends on the settings so far, so the world is read again each time.
  const auto add_defaults = [&](std::vector<Override> more) {
    for (Override& setting : more) {
      setting.is_default = true;
      defaults.push_back(std::move(setting));
    }
    if (!more.empty()) read();
  };
  read();
  add_defaults(parsed(request.other_defaults));
  if (is_a_recipe(request)) {
    add_defaults(parsed(recommended_settings(loaded.scenario)));
    add_defaults(parsed(settings_of_recipes));
  }
  if (retries_for_ever_with_no_back_off(loaded.scenario) &&
      !is_stated(request, loaded.scenario, "client.backoff"))
    add_defaults(parsed(growing_back_off()));
  add_defaults(outputs_of(request, loaded.scenario));
  return loaded;
}

std::vector<Override> settings_to_verify_in(const harness::ScenarioFile& file) {
  constexpr auto left_out = harness::spellings("format", "$schema", "name", "description",
                                               "strategy", "expect", "workload", "script");
  constexpr auto whole = harness::spellings("topics", "applications", "effects");
  file.read();
  std::vector<Override> settings;
  for (const harness::Value& member : file.root().items) {
    if (std::ranges::count(left_out, member.key) > 0) continue;
    if (member.kind != harness::Value::Kind::object || std::ranges::count(whole, member.key) > 0) {
      settings.push_back({"", member});
      continue;
    }
    for (const harness::Value& setting : member.items) settings.push_back({member.key, setting});
  }
  std::erase_if(settings, changes_the_world);
  return settings;
}

const harness::Value* given_value(const VerifyRequest& request, std::string_view setting) {
  const harness::Value* last = nullptr;
  for (const Override& given : request.settings) {
    if (!given.is_default && given.name() == setting) last = &given.value;
  }
  return last;
}

bool is_stated(const VerifyRequest& request, const Scenario& world, std::string_view setting) {
  const bool by_a_recipe = is_a_recipe(request) && std::ranges::count(parsed(settings_of_recipes),
                                                                      setting, &Override::name) > 0;
  return by_a_recipe || stated_value(request, world, setting);
}

bool has_second_payments(const VerifyRequest& request, const Scenario& world) {
  const std::optional<harness::Value> share = stated_value(request, world, second_payment_setting);
  return share && harness::read_real(*share, 0, 0.5) > 0;
}

bool is_a_recipe(const VerifyRequest& request) {
  if (request.own_handler || !request.scenario_path.empty()) return false;
  return request.strategy.find("lua") == nullptr ||
         std::ranges::count(strategies::lua::patterns(), request.strategy.text, &Embedded::name) >
             0;
}

VerifyRequest with_settings(VerifyRequest request, const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    request.settings.push_back(harness::parse_override(setting));
    request.flags.push_back("--set " + setting);
  }
  return request;
}

VerifyRequest with_recommended_defaults(VerifyRequest request, const Scenario& world) {
  std::ranges::copy(recommended_settings(world), std::back_inserter(request.other_defaults));
  return request;
}

std::vector<std::string> growing_back_off() {
  return {"client.backoff=1s", "client.backoff_multiplier=2", "client.backoff_max=1m"};
}

std::span<const LibraryDifference> library_differences() { return differences; }

}  // namespace idemsim::studies
