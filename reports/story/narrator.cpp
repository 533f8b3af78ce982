#include "reports/story/narrator.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/exceptions.hpp"

namespace idemsim::reports {
namespace {

using harness::Action;
using harness::name_of;
using harness::spellings;
using sim::HostId;

template <class Id>
std::int64_t number(Id id) {
  return static_cast<std::int64_t>(id);
}

std::string partition_list(const std::vector<Partition>& partitions) {
  if (partitions.empty()) return "no partitions";
  if (partitions.size() > 8) return counted(partitions.size(), "partition");
  std::vector<std::int64_t> numbers;
  numbers.reserve(partitions.size());
  for (const Partition partition : partitions) numbers.push_back(number(partition));
  return fmt::format("partition{} {}", partitions.size() > 1 ? "s" : "", fmt::join(numbers, ", "));
}

std::string_view words_for(ErrorKind error) {
  constexpr auto words = spellings(
      "timed out", "connection lost", "unavailable", "read-only", "out of memory",
      "invalid request", "duplicate key", "transaction already aborted", "lock timeout",
      "statement timeout", "deadlock", "no connection from the pool", "that key is still in flight",
      "the record is malformed", "CommitFailedException", "UnexpectedRollbackException", "declined",
      "that key was used with other parameters", "server error", "its own error");
  return words.at(index(error));
}

std::string call_of(Operation operation, std::string_view key) {
  if (operation == Operation::charge)
    return key.empty() ? "charge" : fmt::format("charge with key {}", key);
  constexpr auto verbs =
      spellings("Redis GET", "Redis SET NX", "Redis SET", "Redis DEL", "Redis compare-and-delete",
                "SELECT key", "INSERT key", "UPDATE key", "COMMIT", "ROLLBACK");
  const std::string_view verb = verbs.at(index(operation) - index(Operation::redis_get));
  return key.empty() ? std::string(verb) : fmt::format("{} {}", verb, key);
}

class Narrator {
 public:
  Narrator(const harness::Scenario& scenario, std::string_view detail)
      : scenario_(scenario), detail_(detail) {}

  Line operator()(const event::Appended& e) const {
    return {"kafka", fmt::format("stores {} in partition {} at offset {}", order(e.payment),
                                 number(e.partition), number(e.offset))};
  }
  Line operator()(const event::SendAbandoned& e) const {
    return {name(e.host), fmt::format("gives up sending {}", order(e.payment))};
  }
  Line operator()(const event::MemberJoined& e) const {
    return {"kafka", fmt::format("admits {} to the group", name(e.host))};
  }
  Line operator()(const event::MemberRemoved& e) const {
    constexpr auto why = spellings("it left", "its session timed out", "it did not rejoin in time");
    return {"kafka",
            fmt::format("removes {} from the group: {}", name(e.host), why.at(index(e.why)))};
  }
  Line operator()(const event::MemberReplaced& e) const {
    return {"kafka", fmt::format("gives the static member {} its old place", name(e.host))};
  }
  Line operator()(const event::OffsetsExpired& /*e*/) const {
    return {"kafka", "has let the group's offsets expire"};
  }
  Line operator()(const event::LeadersMoved& e) const {
    return {"kafka", fmt::format("elects broker {} in place of broker {}", e.to, e.from)};
  }
  Line operator()(const event::SessionPresumedLost& e) const {
    return {name(e.host), "has not heard from the coordinator for a session timeout"};
  }
  Line operator()(const event::NoOffset& e) const {
    return {name(e.host),
            fmt::format("has no valid offset for partition {}: NoOffsetForPartitionException",
                        number(e.partition))};
  }
  Line operator()(const event::RebalanceBegan& /*e*/) const {
    return {"kafka", "starts a rebalance"};
  }
  Line operator()(const event::PartitionMoved& e) const {
    return {"kafka", fmt::format("moves partition {} from {} to {}", number(e.partition),
                                 name(e.from), name(e.to))};
  }
  Line operator()(const event::OffsetCommitted& e) const {
    return {name(e.host),
            fmt::format("commits offset {} on partition {}{}", number(e.to), number(e.partition),
                        e.to < e.from ? ", moving it back" : "")};
  }
  Line operator()(const event::OffsetReset& e) const {
    return {"kafka",
            fmt::format("resets partition {} to offset {}", number(e.partition), number(e.to))};
  }
  Line operator()(const event::Assigned& e) const {
    return {name(e.host), fmt::format("is assigned {} in generation {}",
                                      partition_list(e.partitions), number(e.generation))};
  }
  Line operator()(const event::Revoked& e) const {
    return {name(e.host), fmt::format("{} {}", e.lost ? "finds that it has lost" : "gives up",
                                      partition_list(e.partitions))};
  }
  Line operator()(const event::Positioned& e) const {
    return {name(e.host),
            fmt::format("reads partition {} from {} {}", number(e.partition),
                        e.committed ? "committed offset" : "auto.offset.reset's offset",
                        number(e.offset))};
  }
  Line operator()(const event::PollTimedOut& e) const {
    return {name(e.host), "overruns max.poll.interval.ms: it leaves, but keeps working"};
  }
  Line operator()(const event::CommitFailed& e) const {
    return {name(e.host), fmt::format("cannot commit its offsets: {}", exception_for(e.error))};
  }
  Line operator()(const event::Delivered& e) const {
    return {name(e.host), fmt::format("receives {} (partition {}, offset {})", order(e.payment),
                                      number(e.partition), number(e.offset))};
  }
  Line operator()(const event::Relayed& e) const {
    return {name(e.host), fmt::format("takes {} from the outbox", order(e.payment))};
  }
  Line operator()(const event::CallEnded& e) const {
    constexpr auto found = spellings("ok", "not found", "already there", "rolled back");
    return {name(e.host),
            fmt::format("{}: {}", call_of(e.operation, detail_), found.at(index(e.found)))};
  }
  Line operator()(const event::CallFailed& e) const {
    return {name(e.host), fmt::format("{}: {}", call_of(e.operation, detail_), words_for(e.error))};
  }
  Line operator()(const event::Handled& e) const {
    constexpr auto verbs = spellings("acknowledges", "seeks back and pauses, to retry", "parks");
    return {name(e.host), fmt::format("{} {}", verbs.at(index(e.as)), order(e.payment))};
  }
  Line operator()(const event::AttemptFailed& e) const {
    const bool kafka = e.error.service == Service::kafka;
    const std::string_view cause = kafka && e.error.kind == ErrorKind::timeout
                                       ? "the commit timed out"
                                       : words_for(e.error.kind);
    return {name(e.host),
            fmt::format("fails on {} ({}{}{})", order(e.payment),
                        kafka ? "" : name_of(e.error.service), kafka ? "" : ": ", cause)};
  }
  Line operator()(const event::Exhausted& e) const {
    constexpr auto then =
        spellings("skips it", "dead-letters it", "shuts down", "moves on without an ack");
    return {name(e.host),
            fmt::format("gives up on {}, and {}", order(e.payment), then.at(index(e.action)))};
  }
  Line operator()(const event::DeadLettered& e) const {
    return {"kafka", fmt::format("stores {} in {}-dlt", order(e.payment), scenario_.kafka.topic)};
  }
  Line operator()(const event::Logged& e) const {
    return {name(e.host), fmt::format("logs: {}", detail_)};
  }
  Line operator()(const event::Charged& e) const {
    return {
        std::string(name_of(scenario_.charge)),
        fmt::format("CHARGES {}{}: {}, asked by {}", order(e.payment), e.nth > 1 ? " AGAIN" : "",
                    money(scenario_.workload[e.payment].amount), name(e.host))};
  }
  Line operator()(const event::ChargeReplayed& /*e*/) const {
    return {"gateway",
            fmt::format("knows key {}, and repeats its answer without charging", detail_)};
  }
  Line operator()(const event::ChargeForgotten& e) const {
    return {"database", fmt::format("loses a charge row of {}", order(e.payment))};
  }
  Line operator()(const event::LockAwaited& e) const {
    return {"database",
            fmt::format("makes {} wait: {} holds key {}", name(e.host), name(e.holder), detail_)};
  }
  Line operator()(const event::TransactionAbandoned& e) const {
    constexpr auto why = spellings("its connection closed", "it was idle for too long");
    return {"database",
            fmt::format("rolls back {}'s transaction: {}", name(e.host), why.at(index(e.why)))};
  }
  Line operator()(const event::ProcessChanged& e) const {
    constexpr auto verbs = spellings("starts", "has shut down", "dies", "wakes up");
    return {name(e.host), std::string(verbs.at(index(e.to)))};
  }
  Line operator()(const event::StepFired& e) const {
    return {"script", narrate_step(scenario_, scenario_.script[e.step], name(e.host))};
  }
  Line operator()(const event::StepHadNoEffect& /*e*/) const {
    return {"script", "finds nothing to act on"};
  }
  Line operator()(const event::FaultEnded& e) const {
    const harness::Step& step = scenario_.script[e.step];
    if (step.action == Action::isolate)
      return {"script", fmt::format("reconnects {}", name(e.host))};
    return {std::string(name_of(step.service)), "is back to normal"};
  }

 private:
  std::string order(PaymentId payment) const { return "order " + scenario_.workload[payment].id; }

  std::string name(HostId host) const {
    const auto consumer = harness::consumer_on(host);
    return consumer ? scenario_.consumers[index(*consumer)] : "producer";
  }

  const harness::Scenario& scenario_;
  std::string_view detail_;
};

Line with_source(Line line, const harness::Scenario& scenario, const Trace::Entry& entry) {
  if (entry.line == 0) return line;
  const std::string& handler = scenario.strategy.name;
  const bool needs_extension = scenario.strategy.lua && !handler.ends_with(".lua");
  line.text += fmt::format(" [{}{}:{}]", handler, needs_extension ? ".lua" : "", entry.line);
  return line;
}

}  // namespace

Line narrate(const harness::Scenario& scenario, const Trace::Entry& entry) {
  return with_source(std::visit(Narrator(scenario, entry.detail), entry.event), scenario, entry);
}

Line narrate_in_java(const harness::Scenario& scenario, const Trace::Entry& entry) {
  Line line = std::visit(Narrator(scenario, entry.detail), entry.event);
  if (const auto* failed = std::get_if<event::CallFailed>(&entry.event)) {
    const Error error{service_of(failed->operation, scenario.charge), failed->error};
    line.text += fmt::format(" ({})", exception_for(error));
  } else if (const auto* attempt = std::get_if<event::AttemptFailed>(&entry.event)) {
    line.text = fmt::format("throws {} on order {}", exception_for(attempt->error),
                            scenario.workload[attempt->payment].id);
  }
  return with_source(std::move(line), scenario, entry);
}

}  // namespace idemsim::reports
