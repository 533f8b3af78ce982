#include "studies/explain.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/ordered_pool.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/scenario_edits.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/pipeline.hpp"

namespace idemsim::studies {
namespace {

using namespace std::chrono_literals;
using Assignments = std::vector<std::string>;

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
  if (client.max_attempts && client.retry != kafka::Retry::topics) {
    changes.push_back({"client.max_attempts=unlimited"});
    // Unlimited retries with no backoff would be a busy loop, which nobody would configure.
    if (client.backoff == 0s) changes.back().emplace_back("client.backoff=1s");
  }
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
  return changes;
}

Remedy remedy_of(const Assignments& change, std::span<const harness::Override> overrides) {
  Remedy remedy{fmt::format("{}", fmt::join(change, " ")), {overrides.begin(), overrides.end()}};
  if (change.front().starts_with("strategy=")) {
    std::erase_if(remedy.overrides, [](const harness::Override& old) {
      return old.section == "strategy" || (old.section.empty() && old.value.key == "strategy");
    });
    remedy.overrides.insert(remedy.overrides.begin(), harness::parse_override(change.front()));
  } else {
    for (const std::string& assignment : change)
      remedy.overrides.push_back(harness::parse_override(assignment));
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

}  // namespace

Explanation explain(const harness::ScenarioFile& file, std::span<const harness::Override> overrides,
                    harness::Scenario scenario, std::optional<PaymentId> order,
                    const harness::SearchPlan& plan, unsigned jobs) {
  Explanation done{.scenario = std::move(scenario), .plan = plan};
  done.result = harness::SimulatedExecutor().run(done.scenario, {.follow = order});
  done.violations = done.result.focus_violations;
  if (done.violations.empty() && !order) done.violations = done.result.violations();
  if (done.violations.empty()) return done;

  const Explainer explainer(done, order.has_value());
  harness::SimulatedExecutor first_executor;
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

  for (Remedy& remedy : done.remedies) {
    if (remedy.effect != Remedy::Effect::fixes) continue;
    harness::Scenario world = file.read(remedy.overrides);
    world.script.clear();
    world = harness::tidied(
        harness::with_only_orders(world, std::array{done.result.focus.value_or(PaymentId{0})}));
    // The search asks what a fault does to a valid order.
    world.workload.listed.front().malformed = false;
    remedy.search = harness::search(world, plan, {jobs});
  }
  std::ranges::sort(done.remedies, {}, [](const Remedy& remedy) {
    return std::tuple(remedy.effect, remedy.search ? remedy.search->coverage.found().count() : 0,
                      remedy.change);
  });
  return done;
}

}  // namespace idemsim::studies
