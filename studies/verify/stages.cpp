#include "studies/verify/stages.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "reports/story/descriptions.hpp"

namespace idemsim::studies {

namespace {

// The error policy of each application and the timeouts, in words.
std::vector<std::string> policies_in(const harness::Scenario& world) {
  std::vector<std::string> all = reports::consumer_settings_of(world);
  for (const harness::Application& application : world.applications)
    all.push_back(reports::client_of(application.kafka.client));
  return all;
}

class Stages {
 public:
  Stages(const Subject& subject, VerifyControl control, std::string_view stage)
      : subject_(subject),
        control_(std::move(control)),
        stage_(stage),
        executor_(control_.interrupted) {}

  Searched play() && {
    try {
      play_each_stage();
    } catch (const harness::OutOfTime&) {
      searched_.lacks_worlds = true;
      searched_.result.total.interrupted = true;
      searched_.result.complete = false;
    }
    return std::move(searched_);
  }

 private:
  void play_each_stage() {
    std::vector<WorldSearch> main = searches_for(subject_, executor_);
    add(main, "");
    control_.journal = nullptr;

    // An error handler that skips a record after a few attempts hides every bug that needs a long
    // outage. The user would meet those only after mending the settings, so they are sought now.
    Subject latest = subject_;
    std::string_view premise;
    if (goes_on() && found().blames(Cause::settings)) {
      latest = subject_.with_recommended_defaults();
      if (policies_in(latest.scenario()) != policies_in(world_)) {
        premise = once_the_settings_are_mended;
        main = searches_for(latest, executor_);
        add(main, premise);
      }
    }

    if (request_.max_faults == 0U) return;
    // Once one fault has shown a bug in the handler, further runs mostly find more ways to it.
    // A Lua error may be only a slip in the description.
    const auto is_a_bug_of_the_listener = [](const VerifyUnit::Failure& failure) {
      return failure.signature.cause == Cause::handler && !failure.signature.is_accepted &&
             failure.signature.violation != Violation::lua_error;
    };
    if (std::ranges::any_of(found().failures, is_a_bug_of_the_listener)) {
      if (request_.effort != Effort::quick)
        add_guided_searches(latest, main,
                            request_.effort == Effort::deep ? Effort::normal : Effort::quick,
                            premise);
      return;
    }
    for (const LibraryDifference& difference : library_differences()) {
      if (!difference.applies_to(world_) || subject_.states(difference.setting)) continue;
      const Subject other = latest.with_defaults({difference.assignment()});
      add({quick_search(other, difference.world)},
          fmt::format("This happens if {}, and nothing states {}.", difference.if_in_use,
                      difference.setting));
    }
    add_guided_searches(latest, main, request_.effort, premise);
  }

  // The recoveries on one order come first, so that the other worlds can leave out what they show.
  void add_guided_searches(const Subject& subject, std::span<const WorldSearch> main, Effort effort,
                           std::string_view premise) {
    const Budget budget = budget_for(effort);
    std::vector<WorldSearch> first;
    std::vector<WorldSearch> later;
    for (WorldSearch& search : searches_of_recoveries(subject, main, budget))
      (search.world.name == subject.main_world().name ? first : later).push_back(std::move(search));
    std::ranges::move(searches_of_generated_workloads(subject, main, budget),
                      std::back_inserter(first));
    add(std::move(first), premise);
    for (WorldSearch& search : later) search.plan.known_recoveries = found().recoveries;
    add(std::move(later), premise);
  }

  const VerifyUnit& found() const { return searched_.result.total; }

  bool goes_on() const {
    return searched_.result.has_every_shard && !found().interrupted &&
           !(request_.fail_fast && found().is_violated());
  }

  void add(std::vector<WorldSearch> searches, std::string_view premise) {
    if (!goes_on() || searches.empty()) return;
    for (WorldSearch& search : searches) {
      search.premise = premise;
      if (search.is_guided()) search.plan.known_usage = found().usage;
    }
    searched_.result.append(search_worlds(subject_, searches, control_, stage_));
    std::ranges::move(searches, std::back_inserter(searched_.searches));
  }

  const Subject& subject_;
  const VerifyRequest& request_ = subject_.request();
  const harness::Scenario& world_ = subject_.scenario();
  VerifyControl control_;
  std::string_view stage_;
  harness::SimulatedExecutor executor_;

  Searched searched_;
};

}  // namespace

Searched search_in_stages(const Subject& subject, VerifyControl control, std::string_view stage) {
  return Stages(subject, std::move(control), stage).play();
}

}  // namespace idemsim::studies
