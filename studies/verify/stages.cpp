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
  Stages(const VerifyRequest& request, VerifyControl control, std::string_view stage)
      : request_(request),
        control_(std::move(control)),
        stage_(stage),
        executor_(control_.interrupted),
        world_(load_world(request, "one-order").scenario) {}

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
    add(searches_for(request_, executor_), "");
    control_.journal = nullptr;

    // An error handler that skips a record after a few attempts hides every bug that needs a long
    // outage. The user would meet those only after mending the settings, so they are sought now.
    VerifyRequest latest = request_;
    std::string_view premise;
    if (goes_on() && found().blames(Cause::settings)) {
      latest = with_recommended_defaults(request_, world_);
      if (policies_in(load_world(latest, "one-order").scenario) != policies_in(world_)) {
        premise = once_the_settings_are_mended;
        add(searches_for(latest, executor_), premise);
      }
    }

    // The rest would only find more ways to the bugs that one fault has shown.
    if (found().blames(Cause::handler) || request_.max_faults == 0U) return;
    for (const LibraryDifference& difference : library_differences()) {
      if (!difference.applies_to(world_) || is_stated(request_, world_, difference.setting))
        continue;
      VerifyRequest other = latest;
      other.other_defaults.push_back(difference.assignment());
      add({quick_search(other, difference.world)},
          fmt::format("This happens if {}, and nothing states {}.", difference.if_in_use,
                      difference.setting));
    }
    if (!request_.max_faults) add({search_of_pairs(latest)}, premise);
  }

  const VerifyUnit& found() const { return searched_.result.total; }

  bool goes_on() const {
    return searched_.result.has_every_shard && !found().interrupted &&
           !(request_.fail_fast && found().is_violated());
  }

  void add(std::vector<WorldSearch> searches, std::string_view premise) {
    if (!goes_on()) return;
    for (WorldSearch& search : searches) search.premise = premise;
    searched_.result.append(search_worlds(request_, searches, control_, stage_));
    std::ranges::move(searches, std::back_inserter(searched_.searches));
  }

  const VerifyRequest& request_;
  VerifyControl control_;
  std::string_view stage_;
  harness::SimulatedExecutor executor_;
  harness::Scenario world_;
  Searched searched_;
};

}  // namespace

Searched search_in_stages(const VerifyRequest& request, VerifyControl control,
                          std::string_view stage) {
  return Stages(request, std::move(control), stage).play();
}

}  // namespace idemsim::studies
