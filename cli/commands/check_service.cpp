#include "cli/commands/check_service.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/service_plan.hpp"
#include "harness/format/scenario/service_finding.hpp"
#include "live/executor/playable.hpp"
#include "live/executor/scenario_player.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::cli {

#ifdef IDEMSIM_LIVE
namespace {

// The servers and the instances take their settings when they start. So files can share one start
// only if this text, which has everything but the orders and the script, is the same for them.
std::string start_needed_for(const harness::ScenarioFile& file, const harness::Scenario& scenario) {
  // Only the first script on new servers finds a group that has no committed offsets.
  if (!scenario.kafka.offsets_committed) return file.source();
  constexpr auto keys_of_one_play =
      harness::spellings("$schema", "format", "service", "name", "description", "seed", "deadline",
                         "workload", "script", "expect");
  harness::Value settings = file.root();
  std::erase_if(settings.items, [&](const harness::Value& member) {
    return std::ranges::count(keys_of_one_play, member.key) > 0;
  });
  std::ranges::sort(settings.items, {}, &harness::Value::key);
  return fmt::format("{} {}", harness::to_json(settings), fmt::join(scenario.consumers, " "));
}

struct Start {
  std::vector<live::Replay> replays;
  /// The place of each replay among all the checks.
  std::vector<std::size_t> places;
};

}  // namespace

std::vector<studies::Checked> check_on_the_service(const Invocation& call) {
  call.refuse_any_of(config_flags_and({"strategy"}),
                     "this applies to the simulator, not to --service");
  const live::Plan plan = plan_for(call, live::read_service_file(call.value("service")->text));
  const std::vector<harness::Override> overrides = call.overrides();
  std::vector<studies::Checked> checks;
  std::map<std::string, Start> starts;
  std::vector<std::string> warnings;
  for (const harness::ScenarioFile& file :
       harness::ScenarioFile::load_all(call.operands, harness::PlayedOn::service)) {
    harness::Scenario scenario = file.read(overrides, warnings);
    live::require_playable(scenario, file.source());
    plan.service.apply_to(scenario);
    Start& start = starts[start_needed_for(file, scenario)];
    start.places.push_back(checks.size());
    start.replays.push_back({file.source(), std::move(scenario),
                             harness::settle_time_in(file.root()).value_or(plan.settle)});
    checks.push_back({.source = file.source(),
                      .strategy = plan.service.name(),
                      .changes = overrides,
                      .expectation = {.verdict = Verdict::safe},
                      .service = plan.service.path});
  }
  call.warn(warnings);

  live::ScenarioPlayer player(plan);
  for (const auto& [settings, start] : starts) {
    const std::vector<harness::RunResult> results = player.replay(start.replays);
    for (std::size_t each = 0; each < results.size(); ++each)
      checks[start.places[each]].result = results[each];
  }
  return checks;
}

#else

std::vector<studies::Checked> check_on_the_service(const Invocation& call) {
  call.value("service")->refuse(
      "a service needs real servers, and this idemsim was built without `live`. In a checkout, run "
      "scripts/setup-live. The tarball and the .deb include it");
}

#endif

}  // namespace idemsim::cli
