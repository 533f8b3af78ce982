#include "live/executor/setup_error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/input_error.hpp"
#include "live/executor/known_failures.hpp"
#include "live/executor/real_world.hpp"

namespace idemsim::live {
namespace {

std::string members_sentence(const RealWorld& real) {
  const std::vector<std::string> members = real.observer.group.describe_members();
  if (members.empty()) {
    const bool has_a_file = real.plan.service.is_a_file();
    return fmt::format(
        "No member has joined any group. If the log shows that the service is still starting, give "
        "it longer with {}.",
        has_a_file ? R"("start_timeout" in the service file)" : "--start-timeout");
  }
  std::string sentence = fmt::format("{}.", fmt::join(members, "; "));
  if (real.is_stable()) return sentence;
  if (real.consumers.is_one_starting())
    return sentence + " Another instance has yet to join, and may need a longer start timeout.";
  return sentence + (real.plan.service.is_a_file()
                         ? R"( Check "group" and "topic" in the service file.)"
                         : " The consumer must use IDEMSIM_GROUP and IDEMSIM_TOPIC.");
}

}  // namespace

void refuse_with_what_was_seen(RealWorld& real, const std::string& problem) {
  const TrafficObserver& observer = real.observer;
  std::vector<std::string> sentences(observer.hints.begin(), observer.hints.end());
  if (!observer.unmatched_requests.empty()) {
    sentences.push_back(fmt::format("These requests matched no effect or stub: {}.",
                                    fmt::join(observer.unmatched_requests, ", ")));
  }
  if (real.orders_added() == 0 || !real.is_stable()) sentences.push_back(members_sentence(real));

  const sim::HostId owner =
      observer.group.owner_of(Partition{0}).value_or(host_of(harness::ConsumerId{0}));
  if (const std::string store = embedded_store_in(real.consumers.logs[owner]); !store.empty())
    sentences.push_back(store + ".");
  const std::vector<std::string> messages = last_messages_in(real.consumers.logs[owner], 8);
  const std::string& name = real.world.host(owner).name();
  real.plan.say(
      fmt::format("The log of {} {}", name, messages.empty() ? "is empty" : "ends with:"));
  for (const std::string& message : messages) real.plan.say("  " + message);
  sentences.insert(sentences.begin(), problem + ".");
  throw InputError(fmt::to_string(fmt::join(sentences, " ")));
}

}  // namespace idemsim::live
