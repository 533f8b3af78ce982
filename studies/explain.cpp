#include "studies/explain.hpp"

#include <algorithm>
#include <tuple>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/work_units.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/scenario_edits.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/command_line.hpp"
#include "studies/trials/trial_result.hpp"
#include "studies/verify/fixes.hpp"

namespace idemsim::studies {
namespace {

using namespace std::chrono_literals;
using Assignments = std::vector<std::string>;

// With more events, each further run of the scenario takes a noticeable time.
constexpr std::uint64_t most_events_for_a_quick_fix = 200'000;

// Empty if the client has them already, or cannot have them.
Assignments unlimited_retries(const kafka::ClientSettings& client) {
  if (!client.max_attempts || client.retry == kafka::Retry::topics) return {};
  // Unlimited retries with no backoff would be a busy loop, which nobody would configure.
  if (client.backoff == 0s) return {"client.max_attempts=unlimited", "client.backoff=1s"};
  return {"client.max_attempts=unlimited"};
}

std::vector<Assignments> changes_to_try(const harness::Scenario& scenario,
                                        const harness::RunResult& result) {
  const harness::Strategy& strategy = scenario.strategy;
  const kafka::ClientSettings& client = scenario.kafka.client;
  const auto takes = [&strategy](std::string_view option) {
    return strategy.built_in != nullptr &&
           std::ranges::count(strategy.built_in->options, option) > 0;
  };

  std::vector<Assignments> changes;
  if (takes("gateway_key") && !strategy.options.gateway_key &&
      scenario.charge == ChargeKind::gateway) {
    changes.push_back({"strategy.gateway_key=true"});
  }
  if (takes("key") && strategy.options.key != strategies::KeyKind::order_id) {
    changes.push_back({"strategy.key=order-id"});
  }
  if (takes("pitfall") && strategy.options.pitfall != strategies::Pitfall::none) {
    changes.push_back({"strategy.pitfall=none"});
  }
  if (takes("ttl")) {
    const Duration longer =
        std::chrono::ceil<std::chrono::days>(std::max(7 * strategy.options.ttl, result.simulated));
    changes.push_back(
        {"strategy.ttl=" + format_duration(std::min(longer, harness::limits::duration))});
  }
  if (client.kind != kafka::ClientKind::spring && !client.commit_on_revoke) {
    changes.push_back({"client.commit_on_revoke=true"});
  }
  if (Assignments retries = unlimited_retries(client); !retries.empty())
    changes.push_back(std::move(retries));
  if (!client.max_attempts || client.on_exhausted != kafka::OnExhausted::dead_letter) {
    changes.push_back({"client.on_exhausted=dead-letter"});
    if (!client.max_attempts) changes.back().emplace_back("client.max_attempts=10");
  }
  // A built-in strategy only charges, so it cannot stand in for a handler that does more.
  if (!harness::only_charges(scenario)) return changes;
  const bool has_member_named_relay =
      !scenario.relay && std::ranges::count(scenario.consumers, "relay") > 0;
  for (const strategies::BuiltIn& other : strategies::catalogue()) {
    if (&other == strategy.built_in || (other.has_relay && has_member_named_relay)) continue;
    changes.push_back({fmt::format("strategy={}", other.name)});
  }
  const std::string shipped = safe_handler_for(scenario.charge);
  if (shipped != strategy.name) changes.push_back({"strategy=" + shipped});
  return changes;
}

Remedy remedy_of(const Assignments& change, std::span<const harness::Override> overrides) {
  Remedy remedy{fmt::format("{}", fmt::join(change, " ")), {overrides.begin(), overrides.end()}};
  if (change.front().starts_with("strategy=")) {
    std::erase_if(remedy.overrides, [](const harness::Override& old) {
      return old.section == "strategy" || (old.section.empty() && old.value.key == "strategy");
    });
  }
  for (const std::string& assignment : change) {
    remedy.overrides.insert(
        assignment.starts_with("strategy=") ? remedy.overrides.begin() : remedy.overrides.end(),
        harness::parse_override(assignment));
  }
  return remedy;
}

class Explainer {
 public:
  // `one_order` is false if the question is about the whole run.
  Explainer(const Explanation& explanation, bool one_order)
      : explanation_(explanation),
        one_order_(one_order),
        options_{.follow = explanation.result.focus} {}

  std::vector<Violation> remaining_without(harness::SimulatedExecutor& executor, std::size_t first,
                                           std::size_t count) const {
    const harness::RunResult result =
        executor.run(harness::without_steps(explanation_.scenario, first, count), options_);
    std::vector<Violation> remaining;
    std::ranges::set_intersection(explanation_.violations, shown_by(result),
                                  std::back_inserter(remaining));
    return remaining;
  }

  Remedy tried(harness::SimulatedExecutor& executor, Remedy remedy,
               const harness::ScenarioFile& file) const {
    const harness::RunResult& result = remedy.result =
        executor.run(file.read(remedy.overrides), options_);
    remedy.effect = Remedy::Effect::fixes;
    if (!std::ranges::includes(explanation_.result.unfired, result.unfired)) {
      remedy.effect = Remedy::Effect::sidesteps;
    }
    if (result.ending == harness::Ending::budget) remedy.effect = Remedy::Effect::unfinished;
    if (!is_better(result)) remedy.effect = Remedy::Effect::no_help;
    return remedy;
  }

 private:
  // The harm must be gone, and not just moved to another order.
  bool is_better(const harness::RunResult& result) const {
    return shown_by(result).empty() &&
           std::ranges::all_of(result.findings, [this](const harness::Finding& finding) {
             const harness::Finding* before = explanation_.result.find(finding.violation);
             if (std::ranges::count(explanation_.violations, finding.violation) == 0) {
               return before != nullptr && finding.orders <= before->orders;
             }
             return one_order_ && finding.orders < before->orders;
           });
  }

  std::vector<Violation> shown_by(const harness::RunResult& result) const {
    return explanation_.result.focus_violations.empty() ? result.violations()
                                                        : result.focus_violations;
  }

  const Explanation& explanation_;
  bool one_order_;
  harness::RunOptions options_;
};

void search_with(Remedy& remedy, const Explanation& explanation, const harness::ScenarioFile& file,
                 unsigned jobs) {
  if (remedy.effect != Remedy::Effect::fixes) return;
  harness::Scenario world = file.read(remedy.overrides);
  world.script.clear();
  world = harness::tidied(harness::with_only_orders(
      world, std::array{explanation.result.focus.value_or(PaymentId{0})}));
  // The search asks what a fault does to a valid order.
  world.workload.listed.front().malformed = false;
  remedy.search = harness::search(world, explanation.plan, {jobs});
}

bool passes_its_search(const Remedy& remedy, const harness::SearchPlan& plan) {
  return remedy.search && harness::verdict_of(*remedy.search, plan) == Verdict::safe;
}

// An error handler that gives a record up loses orders under every strategy. So if no single change
// passes its search, those that only lose orders are tried again with unlimited retries.
void add_fixes_with_retries(Explanation& done, const std::vector<Assignments>& changes,
                            const Explainer& explainer, const harness::ScenarioFile& file,
                            std::span<const harness::Override> overrides, unsigned jobs) {
  const Assignments retries = unlimited_retries(done.scenario.kafka.client);
  const auto passes = [&done](const Remedy& remedy) {
    return passes_its_search(remedy, done.plan);
  };
  if (retries.empty() || std::ranges::any_of(done.remedies, passes)) return;
  const auto only_lost_orders = harness::ViolationSet().set(index(Violation::lost_order));
  harness::SimulatedExecutor executor;
  for (std::size_t place = 0; place < changes.size(); ++place) {
    const std::optional<harness::SearchResult>& search = done.remedies[place].search;
    if (!search || search->coverage.found() != only_lost_orders || changes[place] == retries)
      continue;
    Assignments both = changes[place];
    both.insert(both.end(), retries.begin(), retries.end());
    Remedy remedy = explainer.tried(executor, remedy_of(both, overrides), file);
    search_with(remedy, done, file, jobs);
    if (passes(remedy)) done.remedies.push_back(std::move(remedy));
  }
}

std::string makes_the_run_safe(const Remedy& remedy) {
  std::string_view price;
  if (remedy.sets_an_order_aside()) price = ", but an order is set aside for a person to settle";
  if (remedy.result.count(harness::Fate::dead_lettered) > 0)
    price = ", but an order goes to the dead-letter topic";
  return fmt::format("With {}, this no longer happens{}.",
                     boost::replace_all_copy(remedy.change, " ", " and "), price);
}

}  // namespace

Explanation explain(const harness::ScenarioFile& file, std::span<const harness::Override> overrides,
                    harness::Scenario scenario, std::optional<PaymentId> order,
                    const harness::SearchPlan& plan, unsigned jobs) {
  Explanation done{.scenario = std::move(scenario), .plan = plan};
  harness::SimulatedExecutor first_executor;
  done.result = first_executor.run(done.scenario, {.follow = order});
  if (!order) done.result = with_focus_on_the_cause(first_executor, done.scenario, done.result);
  done.violations = done.result.focus_violations;
  if (done.violations.empty() && !order) done.violations = done.result.violations();
  if (done.violations.empty()) return done;

  done.cause =
      diagram_of(first_executor, done.scenario, done.result, done.violations.front()).cause;
  const Explainer explainer(done, order.has_value());
  done.needs_a_fault = explainer.remaining_without(first_executor, 0,
                                                   done.scenario.script.size()) != done.violations;
  run_in_order<harness::SimulatedExecutor>(
      done.scenario.script.size(), jobs,
      [&](harness::SimulatedExecutor& executor, std::uint64_t step) {
        return explainer.remaining_without(executor, step, 1);
      },
      [&done](std::vector<Violation> remaining) {
        done.without_step.push_back(std::move(remaining));
        return true;
      });

  const std::vector<Assignments> changes = changes_to_try(done.scenario, done.result);
  run_in_order<harness::SimulatedExecutor>(
      changes.size(), jobs,
      [&](harness::SimulatedExecutor& executor, std::uint64_t place) {
        return explainer.tried(executor, remedy_of(changes[place], overrides), file);
      },
      [&done](Remedy remedy) {
        done.remedies.push_back(std::move(remedy));
        return true;
      });

  for (Remedy& remedy : done.remedies) search_with(remedy, done, file, jobs);
  add_fixes_with_retries(done, changes, explainer, file, overrides, jobs);
  std::ranges::sort(done.remedies, {}, [](const Remedy& remedy) {
    return std::tuple(remedy.effect, remedy.search ? remedy.search->coverage.found().count() : 0,
                      remedy.sets_an_order_aside(),
                      remedy.search ? remedy.search->coverage.runs_with_parked : 0, remedy.change);
  });
  return done;
}

std::optional<CheckedFix> best_fix_of(const Explanation& explanation, const std::string& source) {
  if (explanation.remedies.empty() || !explanation.remedies.front().search) return std::nullopt;
  const Remedy& best = explanation.remedies.front();
  const harness::Coverage& coverage = best.search->coverage;
  const auto found = harness::names_of(violations_in(coverage.found()));
  std::string outcome = "was incomplete";
  if (!found.empty()) outcome = fmt::format("still finds {}", fmt::join(found, " and "));
  if (passes_its_search(best, explanation.plan))
    outcome = "finds no violation in " + counted(coverage.runs, "run");
  const std::optional<Duration> longest = explanation.plan.longest;
  return CheckedFix{
      fmt::format("{} A search of every single fault{} then {}.", makes_the_run_safe(best),
                  longest ? " of up to " + format_duration(*longest) : "", outcome),
      reports::run_command(source, best.overrides)};
}

std::optional<CheckedFix> quick_fix_for(const harness::ScenarioFile& file,
                                        std::span<const harness::Override> overrides,
                                        const harness::Scenario& scenario,
                                        const harness::RunResult& result) {
  if (result.findings.empty() || result.events > most_events_for_a_quick_fix) return std::nullopt;
  const harness::SearchPlan plan{.longest = 10min, .stop_at = harness::ViolationSet().set()};
  try {
    return best_fix_of(explain(file, overrides, scenario, std::nullopt, plan, 1), file.source());
  } catch (const InputError& /*refused*/) {
    // A search can reach a bug in a Lua handler that the run did not. The run's story still holds.
    return std::nullopt;
  }
}

std::optional<CheckedFix> settings_that_fix(const harness::ScenarioFile& file,
                                            std::span<const harness::Override> overrides,
                                            const harness::Scenario& scenario,
                                            const harness::RunResult& result) {
  if (result.findings.empty() || result.events > most_events_for_a_quick_fix) return std::nullopt;
  harness::SimulatedExecutor executor;
  for (const Assignments& change : changes_to_try(scenario, result)) {
    if (change.front().starts_with("strategy=")) break;
    Remedy remedy = remedy_of(change, overrides);
    remedy.result = executor.run(file.read(remedy.overrides));
    if (remedy.result.verdict == Verdict::safe)
      return CheckedFix{makes_the_run_safe(remedy),
                        reports::run_command(file.source(), remedy.overrides)};
  }
  return std::nullopt;
}

}  // namespace idemsim::studies
