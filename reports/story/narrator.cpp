#include "reports/story/narrator.hpp"

#include <limits>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/operation_errors.hpp"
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
    return {"script", deed(scenario_.script[e.step], name(e.host))};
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

  static std::string message(const harness::Step& step, const std::string& caller) {
    return fmt::format("{}'s {} {}", caller, name_of(step.when->operation),
                       step.when->phase == sim::Phase::before ? "request" : "reply");
  }

  std::string deed(const harness::Step& step, const std::string& target) const {
    const std::string lasting = "for " + format_duration(step.duration);
    const std::string_view service = name_of(step.service);
    const std::string moment =
        step.when && step.wait == Duration::zero()
            ? fmt::format(" {} {}", name_of(step.when->phase), name_of(step.when->operation))
            : "";
    switch (step.action) {
      case Action::drop:
        return fmt::format("drops {}; the connection goes silent", message(step, target));
      case Action::fail:
        return fmt::format("turns {} into an error: {}", message(step, target),
                           harness::error_name(step));
      case Action::delay:
        return fmt::format("holds {} {}", message(step, target), lasting);
      case Action::reset:
        return fmt::format("resets the connection at {}", message(step, target));
      case Action::vanish:
        return fmt::format("makes {}'s host vanish{}, closing no socket", target, moment);
      case Action::restart:
        return fmt::format("takes redis down ({}) {}", name_of(step.halt), lasting);
      case Action::failover:
        return fmt::format("fails {} over, in {}, to a replica that is {} behind", service,
                           format_duration(step.duration), format_duration(*step.last));
      case Action::crash_broker:
        return fmt::format("crashes broker {} {}", step.broker, lasting);
      case Action::deploy:
        return fmt::format("begins a rolling deploy, one consumer every {}",
                           format_duration(step.every));
      case Action::expire_offsets:
        return "stops the group to let its offsets expire";
      case Action::crash:
        return fmt::format("crashes {}{}", target, moment);
      case Action::pause:
        return fmt::format("freezes {} {}{}", target, lasting, moment.empty() ? "" : "," + moment);
      case Action::start:
        return fmt::format("starts {}{}", target, moment);
      case Action::stop:
        return fmt::format("tells {} to shut down{}", target, moment);
      case Action::isolate:
        return fmt::format("cuts {} off from {} {}", target,
                           fmt::join(harness::names_of(step.from), ", "), lasting);
      case Action::outage:
        return fmt::format(
            "makes {} {} {}", service,
            spellings("refuse connections", "hang", "read-only").at(index(step.mode)), lasting);
      case Action::slow:
        return fmt::format("slows {} to about {} {}", service,
                           format_duration(step.latency->typical()), lasting);
      case Action::lose_data:
        return fmt::format("makes {} forget {}", service,
                           step.last ? "the last " + format_duration(*step.last) : "everything");
      case Action::rewind:
        return "stops the group to reset its offsets";
      case Action::resend:
        return fmt::format("sends {} again{}", step.order ? order(*step.order) : "the order",
                           step.new_event_id ? ", with a new event id" : "");
      default:
        return "replays the dead letters";
    }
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

std::string summarise_step(const harness::Scenario& scenario, const harness::Step& step) {
  const auto name = [&scenario](harness::ConsumerId id) { return scenario.consumers[index(id)]; };
  std::string text(name_of(step.action));
  if (step.consumer) text += " " + name(*step.consumer);
  if (step.order) text += " order " + scenario.workload[*step.order].id;
  if (step.new_event_id) text += " with a new event id";
  if (step.action == Action::isolate)
    text += fmt::format(" from {}", fmt::join(harness::names_of(step.from), ", "));
  if (step.action == Action::crash_broker) text += fmt::format(" {}", step.broker);
  if (step.action == Action::slow || step.action == Action::restart ||
      step.action == Action::failover)
    text += fmt::format(" {}", name_of(step.service));
  if (step.action == Action::lose_data) text += fmt::format(" in {}", name_of(step.service));
  if (step.action == Action::outage)
    text += fmt::format(" of {} ({})", name_of(step.service), name_of(step.mode));
  if (step.duration > Duration::zero()) text += " for " + format_duration(step.duration);
  if (step.last) text += " losing the last " + format_duration(*step.last);
  if (step.restart_after != harness::Step().restart_after) {
    text += step.restart_after ? " for " + format_duration(*step.restart_after) : " for good";
  }
  if (step.to != Offset{0}) {
    text += number(step.to) == std::numeric_limits<std::int64_t>::max()
                ? " to the end"
                : fmt::format(" to offset {}", number(step.to));
  }
  if (step.action == Action::fail && step.error != harness::default_error(step.when->operation)) {
    text += fmt::format(" with {}", harness::error_name(step));
  }
  if (step.wait > Duration::zero()) text += ", with a wait of " + format_duration(step.wait) + ",";
  if (!step.when) return text + " at " + format_duration(step.at.time_since_epoch());

  const harness::Trigger& when = *step.when;
  text += fmt::format(" {} {}", name_of(when.phase), name_of(when.operation));
  if (when.nth > 1) text += fmt::format(" number {}", when.nth);
  if (when.order && scenario.workload.size() > 1)
    text += " of order " + scenario.workload[*when.order].id;
  if (when.consumer) text += " by " + name(*when.consumer);
  if (when.times != 1U) text += when.times ? fmt::format(", {} times", *when.times) : ", always";
  return text;
}

std::string describe_step(const harness::Scenario& scenario, std::uint32_t place) {
  const harness::Step& step = scenario.script[place];
  return fmt::format("script[{}] (line {}): {}", place, step.line, summarise_step(scenario, step));
}

}  // namespace idemsim::reports
