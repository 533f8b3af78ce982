#include "studies/verify/fixes.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/format/scenario/lua_reader.hpp"
#include "harness/spec/pipeline.hpp"
#include "studies/verify/changes.hpp"
#include "studies/verify/edit_search.hpp"
#include "studies/verify/paths.hpp"
#include "studies/verify/stages.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim::studies {

namespace {

// A failure that a fix has to remove.
struct Obstacle {
  Violation violation{};
  Cause cause{};
  std::string scenario;
  /// The line that causes it, if that is known.
  int line = 0;
};

// In simulated events, for all the edits that are tried on one handler.
constexpr std::uint64_t budget_for_edits = 15'000'000;
// Each verification that fails shows another failure, which the next edits must remove too.
constexpr int most_verifications = 20;

bool is_the_users_lua_file(const VerifyRequest& request) {
  return request.strategy.find("lua") != nullptr && request.strategy.text.ends_with(".lua") &&
         request.scenario_path.empty();
}

VerifyRequest with_safe_handler(VerifyRequest request, ChargeKind charge) {
  request.strategy =
      harness::with_handler_read(harness::flag_value(safe_handler_for(charge), "verify"));
  request.own_handler.reset();
  // A recipe's options mean nothing to the shipped handler.
  std::erase_if(request.settings,
                [](const harness::Override& setting) { return setting.section == "strategy"; });
  std::erase_if(request.flags,
                [](const std::string& flag) { return flag.starts_with("--set strategy."); });
  return request;
}

// Collects changes for one handler. Each is taken only because it removes a failure that has been
// seen, so a fix asks for nothing that is not needed.
class Repair {
 public:
  Repair(const Subject& subject, VerifyRequest request, const VerifyControl& control)
      : subject_(subject),
        request_(std::move(request)),
        control_(control),
        executor_(control.interrupted) {
    request_.fail_fast = true;
    request_.accepted.clear();
    if (is_the_users_lua_file(request_))
      tester_.emplace(subject, 0, budget_for_edits, control.interrupted);
  }

  // Returns false if no change removes one of them.
  bool remove(const std::vector<Obstacle>& obstacles) {
    const std::size_t known = in_the_handler_.size();
    for (const Obstacle& obstacle : obstacles) {
      if (tester_ && obstacle.cause == Cause::handler) {
        in_the_handler_.push_back(obstacle);
      } else if (!remove(obstacle)) {
        return false;
      }
    }
    return in_the_handler_.size() == known || edit_the_handler();
  }

  // Verifies with the changes so far, and adds more until that comes out safe.
  bool make_safe() {
    for (int round = 0; round < most_verifications; ++round) {
      const WorldsResult result = verified_so_far();
      if (result.is_safe()) return true;
      std::vector<Obstacle> obstacles;
      for (const VerifyUnit::Failure& failure : result.total.failures) {
        const Signature& signature = failure.signature;
        if (signature.cause != Cause::limit)
          obstacles.push_back({signature.violation, signature.cause, failure.scenario});
      }
      const bool needs_other_edits =
          edited_ && (obstacles.empty() || result.total.blames(Cause::handler));
      if (needs_other_edits) rejected_.insert(edited_->source.text());
      const std::size_t before = changes_.size();
      const bool goes_on = obstacles.empty() ? edited_ && edit_the_handler() : remove(obstacles);
      if (!goes_on || (changes_.size() == before && !needs_other_edits)) return false;
    }
    return false;
  }

  // `shipped` is the name of the handler, if it has replaced the user's.
  Fix fix(const std::string& shipped = "") const {
    Fix fix{.handler = shipped,
            .settings = settings_of(changes_),
            .command = verify_command(changed_request())};
    std::vector<std::string> advice;
    std::vector<std::string_view> java;
    if (!shipped.empty()) {
      advice.push_back(
          fmt::format("follow the shipped handler {0} and its settings, which `idemsim new "
                      "fixed.lua --like {0}` writes out",
                      shipped));
    }
    if (edited_) {
      advice = edited_->advice;
      fix.source = edited_->source.text();
      fix.diff = edited_->source.diff(request_.strategy.text);
    }
    for (const Change& change : changes_) {
      advice.emplace_back(change.advice);
      if (!change.java.empty()) java.emplace_back(change.java);
    }
    fix.description = fmt::format("{}.", fmt::join(advice, ", and "));
    fix.description.front() = static_cast<char>(fix.description.front() - 'a' + 'A');
    fix.java = fmt::format("{}", fmt::join(java, "\n"));
    if (is_the_users_lua_file(request_)) {
      // What --config or --set gives would win over the handler.
      std::vector<std::string> stated = fix.settings;
      std::erase_if(stated, [this](const std::string& setting) {
        return given_value(request_, setting.substr(0, setting.find('='))) != nullptr;
      });
      fix.lua = settings_in_lua(stated);
    }
    return fix;
  }

  bool has_changes() const { return !changes_.empty() || edited_; }

 private:
  static std::vector<std::string> settings_of(const std::vector<Change>& changes) {
    std::vector<std::string> settings;
    for (const Change& change : changes)
      std::ranges::copy(change.settings, std::back_inserter(settings));
    return settings;
  }

  VerifyRequest changed_request() const {
    VerifyRequest changed = with_settings(request_, settings_of(changes_));
    for (harness::Value& member : changed.strategy.items) {
      if (edited_ && member.key == "lua") member.text = edited_->source.text();
    }
    return changed;
  }

  // Most edits fail, and a quick search shows that in a fraction of the time.
  WorldsResult verified_so_far() const {
    const auto search_with = [this](Effort effort) {
      VerifyRequest request = changed_request();
      request.effort = effort;
      WorldsResult result =
          search_in_stages(subject_.asked_as(std::move(request)), control_, "Checking a fix")
              .result;
      if (result.total.interrupted) throw harness::OutOfTime();
      return result;
    };
    if (!edited_) return search_with(request_.effort);
    try {
      WorldsResult quick = search_with(Effort::quick);
      if (!quick.is_safe() || request_.effort == Effort::quick) return quick;
      return search_with(request_.effort);
    } catch (const InputError& /*the_edits_lead_to_a_lua_error*/) {
      return {};
    }
  }

  // The edits are chosen afresh, since a new failure may show that an earlier edit was the wrong
  // one.
  bool edit_the_handler() {
    edited_.reset();
    std::vector<FailingRun> failures;
    std::set<int> guilty_lines;
    for (const Obstacle& obstacle : in_the_handler_) {
      failures.push_back({with_changes(obstacle, changes_), obstacle.violation});
      guilty_lines.insert(obstacle.line);
    }
    edited_ = search_for_edits(*tester_, failures, guilty_lines, rejected_);
    return edited_.has_value();
  }

  harness::Scenario with_changes(const Obstacle& obstacle,
                                 const std::vector<Change>& changes) const {
    std::vector<harness::Override> overrides;
    for (const std::string& setting : settings_of(changes))
      overrides.push_back(harness::parse_override(setting));
    harness::Scenario scenario =
        harness::ScenarioFile(obstacle.scenario, "a finding").read(overrides);
    if (request_.own_handler) scenario.strategy = *request_.own_handler;
    if (edited_) scenario.strategy = edited_->handler;
    return scenario;
  }

  bool is_gone_with(const std::vector<Change>& changes, const Obstacle& obstacle) {
    const harness::Scenario scenario = with_changes(obstacle, changes);
    const harness::RunResult run =
        executor_.play(scenario, {.skip_repeats_with_exact_steps = scenario.script.size()}).result;
    return !was_cut_short(run.ending) && run.find(obstacle.violation) == nullptr;
  }

  std::vector<Change> candidates_for(const Obstacle& obstacle,
                                     const std::vector<Change>& taken) const {
    const harness::Scenario scenario = with_changes(obstacle, taken);
    std::vector<Change> candidates = obstacle.cause == Cause::settings
                                         ? changes_of_settings(scenario)
                                         : changes_of_options(scenario.strategy);
    // An application's own setting is not changed by one at the top level.
    std::erase_if(candidates, [&taken](const Change& change) {
      return std::ranges::count(taken, change.advice, &Change::advice) > 0;
    });
    return candidates;
  }

  // Tries each further change alone, and then all of them together.
  bool remove(const Obstacle& obstacle) {
    if (is_gone_with(changes_, obstacle)) return true;
    for (const Change& candidate : candidates_for(obstacle, changes_)) {
      changes_.push_back(candidate);
      if (is_gone_with(changes_, obstacle)) return true;
      changes_.pop_back();
    }
    for (std::vector<Change> all = changes_;;) {
      const std::vector<Change> left = candidates_for(obstacle, all);
      if (left.empty()) return false;
      all.push_back(left.front());
      if (!is_gone_with(all, obstacle)) continue;
      changes_ = std::move(all);
      return true;
    }
  }

  const Subject& subject_;
  VerifyRequest request_;
  const VerifyControl& control_;
  harness::SimulatedExecutor executor_;
  std::vector<Change> changes_;
  /// Empty unless the handler is a Lua file of the user's, and so can be edited.
  std::optional<EditTester> tester_;
  std::vector<Obstacle> in_the_handler_;
  std::optional<EditedHandler> edited_;
  /// The edited sources that have not passed.
  std::set<std::string> rejected_;
};

std::vector<Obstacle> obstacles_in(const Verification& done, Cause cause) {
  std::vector<Obstacle> obstacles;
  for (const VerifyFinding& finding : done.findings) {
    if (finding.cause == cause)
      obstacles.push_back({finding.violation, cause, finding.counterexample.text, finding.line});
  }
  return obstacles;
}

bool shipped_handler_can_replace(const Subject& subject, const VerifyControl& control) {
  const VerifyRequest& request = subject.request();
  const VerifyWorld world = subject.in("cancellation");
  harness::SimulatedExecutor executor(control.interrupted);
  return harness::only_charges(world.scenario) && request.scenario_path.empty() &&
         request.strategy.text != safe_handler_for(world.scenario.charge) &&
         !acts_on_cancellations(world, executor);
}

void search_for_fixes(const Subject& subject, const VerifyControl& control, Verification& done) {
  const auto give = [&done](Cause cause, const Fix& fix) {
    for (VerifyFinding& finding : done.findings) {
      if (finding.cause == cause) finding.fix = fix;
    }
  };
  Repair own(subject, subject.request(), control);
  const bool mends_the_settings = own.remove(obstacles_in(done, Cause::settings));
  if (mends_the_settings && own.has_changes()) {
    Fix partial = own.fix();
    partial.is_partial = true;
    give(Cause::settings, partial);
  }
  if (mends_the_settings && own.remove(obstacles_in(done, Cause::handler)) && own.has_changes() &&
      own.make_safe()) {
    give(Cause::settings, own.fix());
    give(Cause::handler, own.fix());
    return;
  }
  if (!shipped_handler_can_replace(subject, control)) return;
  Repair shipped(subject, with_safe_handler(subject.request(), done.charge), control);
  if (!shipped.make_safe()) return;
  const Fix replacement = shipped.fix(safe_handler_for(done.charge));
  give(Cause::handler, replacement);
  if (!mends_the_settings || obstacles_in(done, Cause::handler).empty())
    give(Cause::settings, replacement);
}

}  // namespace

std::string safe_handler_for(ChargeKind charge) {
  return fmt::format("safe-{}-charge", harness::name_of(charge));
}

void add_fixes(const Subject& subject, const VerifyControl& control, Verification& done) {
  try {
    search_for_fixes(subject, control, done);
  } catch (const harness::OutOfTime&) {
    done.fix_search_ended = "The search for a fix was stopped before it had finished.";
  } catch (const std::exception& error) {
    done.fix_search_ended = fmt::format("The search for a fix could not go on: {}.", error.what());
  }
}

}  // namespace idemsim::studies
