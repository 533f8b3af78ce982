#include "studies/lessons/lessons.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/embedded.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::studies {

std::span<const Embedded> exercise_handlers();

namespace {

constexpr Duration longest_graded_fault = std::chrono::minutes(10);

std::string with_figures(std::string_view text, const harness::Scenario& scenario,
                         const harness::RunResult& result) {
  using fmt::arg;
  const harness::Step step = scenario.script.empty() ? harness::Step() : scenario.script.front();
  const harness::Metrics& metrics = result.metrics;
  return fmt::format(
      fmt::runtime(text), arg("charges", counted(result.charges, "charge")),
      arg("redeliveries", counted(result.redeliveries, "redelivery", "redeliveries")),
      arg("rebalances", counted(result.rebalances, "rebalance")),
      arg("dead_letters", counted(metrics.at_end.dead_letters, "dead letter")),
      arg("lag", result.lag), arg("stuck", result.count(harness::Fate::stuck)),
      arg("overcharged", money(metrics.overcharged)),
      arg("uncollected", money(metrics.uncollected)),
      arg("slowest", clock_time(metrics.latency ? metrics.latency->most : Duration())),
      arg("step_at", format_duration(step.at.time_since_epoch())),
      arg("step_for", format_duration(step.duration)),
      arg("ttl", format_duration(scenario.strategy.options.ttl)),
      arg("deadline", format_duration(scenario.deadline)),
      arg("attempts", scenario.kafka.client.max_attempts.value_or(0)),
      arg("commit_interval", format_duration(scenario.kafka.client.commit_interval)),
      arg("session", format_duration(scenario.kafka.consumer.session_timeout)),
      arg("gateway_timeout", format_duration(scenario.gateway.timeout.value_or(Duration()))),
      arg("key_retention", format_duration(scenario.gateway.key_retention)));
}

std::vector<harness::Override> overrides_for(const Exercise& exercise, const std::string& path) {
  return {harness::make_override("strategy", harness::flag_value(path, "learn")),
          harness::parse_override(fmt::format("charge={}", harness::name_of(exercise.charge))),
          // An HTTP 500 that every retry gets again is beyond what the lessons teach.
          harness::parse_override("gateway.stores_errors=false")};
}

}  // namespace

Prediction right_prediction(const harness::RunResult& result) {
  using harness::Fate;
  const std::uint32_t passed_over = result.count(Fate::lost) + result.count(Fate::parked) +
                                    result.count(Fate::dead_lettered) + result.count(Fate::invalid);
  // In the order of the predictions.
  const std::array holds{result.count(Fate::charged_once) == result.orders,
                         result.count(Fate::double_charged) > 0, passed_over > 0,
                         result.find(Violation::stall) != nullptr};
  require(std::ranges::count(holds, true) == 1, "exactly one choice of a lesson is true");
  return static_cast<Prediction>(std::ranges::find(holds, true) - holds.begin());
}

ExperimentResult run_experiment(const Experiment& experiment) {
  std::vector<harness::Override> overrides;
  overrides.reserve(experiment.settings.size());
  for (const std::string_view setting : experiment.settings)
    overrides.push_back(harness::parse_override(setting));
  const auto file = harness::ScenarioFile::built_in_named(std::string(experiment.scenario));
  const harness::Scenario scenario = file.read(overrides);
  harness::SimulatedExecutor executor;
  harness::RunOptions options;
  for (std::uint32_t place = 0; place < scenario.workload.size(); ++place) {
    if (scenario.workload.malformed(PaymentId{place})) options.follow = PaymentId{place};
  }
  const harness::RunResult result = executor.run(scenario, options);
  const std::string command = reports::run_command(file.source(), overrides);
  std::vector<Story> stories{story_of(executor, scenario, result, command)};
  if (!experiment.other_order.empty()) {
    options.follow = scenario.workload.find(experiment.other_order);
    stories.push_back(story_of(executor, scenario, executor.run(scenario, options), command));
  }

  require(right_prediction(result) == experiment.explains,
          "a lesson explains the outcome that its run has");
  std::string told;
  for (const Story& story : stories) {
    for (const reports::Diagram::Step& step : story.diagram.steps)
      told += (step.message ? step.message->actor : "") + " " + step.text + "\n";
  }
  std::size_t place = 0;
  for (const std::string_view words : experiment.evidence) {
    place = told.find(words, place);
    require(place++ != std::string::npos, "a lesson tells of what its run shows");
  }
  return {.question = with_figures(experiment.question, scenario, result),
          .answer = right_prediction(result),
          .explanation = with_figures(experiment.explanation, scenario, result),
          .stories = std::move(stories)};
}

std::string_view Exercise::handler() const { return text_of(exercise_handlers(), name); }

std::string Exercise::command(const std::string& path) const {
  return fmt::format("{} --max-duration {}",
                     reports::run_command("baseline", overrides_for(*this, path), "explore"),
                     format_duration(longest_graded_fault));
}

Exploration Exercise::grade(const std::string& path, unsigned jobs) const {
  const auto file = harness::ScenarioFile::built_in_named("baseline");
  const auto overrides = overrides_for(*this, path);
  return explore(file, overrides, file.read(overrides), {.longest = longest_graded_fault}, {jobs});
}

std::string letter_of(Prediction prediction) {
  return std::string(1, static_cast<char>('a' + index(prediction)));
}

}  // namespace idemsim::studies
