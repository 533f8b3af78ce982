#include "reports/story/narrator.hpp"

#include <fmt/format.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/call_text.hpp"
#include "reports/story/exceptions.hpp"

namespace idemsim::reports {
namespace {

using harness::Action;
using harness::name_of;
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

std::string_view removal_text(event::MemberRemoved::Why why) {
  switch (why) {
    case event::MemberRemoved::Why::left:
      return "it asked to leave";
    case event::MemberRemoved::Why::session_expired:
      return "its session timed out";
    case event::MemberRemoved::Why::missed_rebalance:
      return "it did not rejoin in time";
  }
  unknown_enumerator();
}

std::string handling_text(event::Handled::As outcome, const std::string& order) {
  switch (outcome) {
    case event::Handled::As::acknowledged:
      return "acknowledges " + order;
    case event::Handled::As::retry_later:
      return fmt::format("seeks back and pauses, to retry {} later", order);
    case event::Handled::As::parked:
      return fmt::format("parks {} for reconciliation", order);
    case event::Handled::As::unacknowledged:
      return "returns without acknowledging " + order;
  }
  unknown_enumerator();
}

std::string_view recovery_text(kafka::OnExhausted action) {
  switch (action) {
    case kafka::OnExhausted::skip:
      return "skips it";
    case kafka::OnExhausted::dead_letter:
      return "sends it to the dead-letter topic";
    case kafka::OnExhausted::stop:
      return "shuts down";
    case kafka::OnExhausted::move_on:
      return "moves on without acknowledging it";
  }
  unknown_enumerator();
}

std::string_view rollback_text(event::TransactionAbandoned::Why why) {
  switch (why) {
    case event::TransactionAbandoned::Why::connection_closed:
      return "its connection closed";
    case event::TransactionAbandoned::Why::idle_timeout:
      return "it was idle for too long";
  }
  unknown_enumerator();
}

std::string_view ending_text(event::KafkaTransactionEnded::How how) {
  switch (how) {
    case event::KafkaTransactionEnded::How::committed:
      return "commits {}'s transaction";
    case event::KafkaTransactionEnded::How::aborted:
      return "aborts {}'s transaction, as it has asked";
    case event::KafkaTransactionEnded::How::timed_out:
      return "aborts {}'s transaction, which has outlasted transaction.timeout.ms";
    case event::KafkaTransactionEnded::How::replaced:
      return "aborts {}'s old transaction, because a new producer has its transactional.id";
  }
  unknown_enumerator();
}

std::string_view process_text(event::ProcessChanged::To state) {
  switch (state) {
    case event::ProcessChanged::To::started:
      return "starts";
    case event::ProcessChanged::To::stopped:
      return "has shut down";
    case event::ProcessChanged::To::killed:
      return "dies";
    case event::ProcessChanged::To::woke:
      return "wakes up";
  }
  unknown_enumerator();
}

// A visitor that gives the sentence for each kind of event. `detail` is the text that the trace
// keeps beside the event: the key of a call, or the line that a handler logged.
class Narrator {
 public:
  Narrator(const harness::Scenario& scenario, const Trace::Entry& entry)
      : scenario_(scenario),
        detail_(entry.detail),
        data_(entry.data),
        scope_(entry.scope),
        application_(entry.source) {}

  Line operator()(const event::Appended& e) const {
    return {"kafka", fmt::format("stores {} in partition {} at offset {}", order(e.payment),
                                 number(e.partition), number(e.offset))};
  }
  Line operator()(const event::SendAbandoned& e) const {
    return {name(e.host), fmt::format("gives up sending {}", order(e.payment))};
  }
  Line operator()(const event::MemberJoined& e) const {
    return {"kafka", fmt::format("admits {} to {}", name(e.host), group())};
  }
  Line operator()(const event::MemberRemoved& e) const {
    return {"kafka",
            fmt::format("removes {} from {}: {}", name(e.host), group(), removal_text(e.why))};
  }
  Line operator()(const event::MemberReplaced& e) const {
    return {"kafka",
            fmt::format("lets the static member {} rejoin with its old partitions", name(e.host))};
  }
  Line operator()(const event::OffsetsExpired& /*e*/) const {
    return {"kafka", "deletes the group's committed offsets, which have expired"};
  }
  Line operator()(const event::TopicRecreated& /*e*/) const {
    return {"kafka", "deletes the topic and creates it again, so its offsets start again at 0"};
  }
  Line operator()(const event::LeadersMoved& e) const {
    return {"kafka", fmt::format("elects broker {} as leader in place of broker {}", e.to, e.from)};
  }
  Line operator()(const event::SessionPresumedLost& e) const {
    return {name(e.host), "has not heard from the group coordinator for session.timeout.ms"};
  }
  Line operator()(const event::NoOffset& e) const {
    return {name(e.host),
            fmt::format("has no valid offset for partition {}: NoOffsetForPartitionException",
                        number(e.partition))};
  }
  Line operator()(const event::RebalanceBegan& /*e*/) const {
    return {"kafka", scope_ == 0 ? "starts a rebalance" : "starts a rebalance of " + group()};
  }
  Line operator()(const event::PartitionMoved& e) const {
    return {"kafka", fmt::format("moves partition {}{} from {} to {}", number(e.partition),
                                 of_topic(), name(e.from), name(e.to))};
  }
  Line operator()(const event::OffsetCommitted& e) const {
    return {
        name(e.host),
        fmt::format("commits offset {} on partition {}{}{}", number(e.to), number(e.partition),
                    of_topic(), e.to < e.from ? ", which moves the committed offset back" : "")};
  }
  Line operator()(const event::OffsetReset& e) const {
    return {"kafka",
            fmt::format("resets partition {} to offset {}", number(e.partition), number(e.to))};
  }
  Line operator()(const event::Assigned& e) const {
    return {name(e.host),
            fmt::format("is assigned {}{} in generation {}", partition_list(e.partitions),
                        of_topic(), number(e.generation))};
  }
  Line operator()(const event::Revoked& e) const {
    return {name(e.host), fmt::format("{} {}{}", e.lost ? "finds that it has lost" : "gives up",
                                      partition_list(e.partitions), of_topic())};
  }
  Line operator()(const event::Positioned& e) const {
    return {name(e.host),
            fmt::format("reads partition {}{} from {}offset {}{}", number(e.partition), of_topic(),
                        e.committed ? "committed " : "", number(e.offset),
                        e.committed ? "" : ", chosen by auto.offset.reset")};
  }
  Line operator()(const event::PollTimedOut& e) const {
    return {name(e.host),
            "exceeds max.poll.interval.ms and leaves the group, but its handler keeps running"};
  }
  Line operator()(const event::CommitFailed& e) const {
    return {name(e.host), fmt::format("cannot commit its offsets: {}", exception_for(e.error))};
  }
  Line operator()(const event::Delivered& e) const {
    return {name(e.host), fmt::format("receives {} (partition {}{}, offset {})", order(e.payment),
                                      number(e.partition), of_topic(), number(e.offset))};
  }
  Line operator()(const event::Relayed& e) const {
    return {name(e.host),
            fmt::format("takes {} from the {}", order(e.payment),
                        detail_ == "outbox" ? "outbox" : fmt::format("table {}", detail_))};
  }
  Line operator()(const event::CallEnded& e) const {
    return {name(e.host),
            fmt::format("{}: {}", call_text(e.operation, detail_, data_), reply_text(e, data_))};
  }
  Line operator()(const event::CallFailed& e) const {
    return {name(e.host),
            fmt::format("{}: {}", call_text(e.operation, detail_, data_), error_text(e.error))};
  }
  Line operator()(const event::Stored& e) const {
    const Service service = info_of(e.operation).service;
    if (service == Service::gateway)
      return {"gateway", fmt::format("remembers the key {}", detail_)};
    const std::string change = change_text(data_);
    return {std::string(name_of(service)),
            fmt::format("{} {}'s {}{}{}", service == Service::redis ? "carries out" : "commits",
                        name(e.host), call_text(e.operation, detail_, data_),
                        change.empty() ? "" : ": ", change)};
  }
  Line operator()(const event::RealCallEnded& e) const {
    return {name(e.host), std::string(detail_)};
  }
  Line operator()(const event::EffectHappened& e) const {
    return {std::string(e.operation == Operation::effect ? "receiver"
                                                         : name_of(info_of(e.operation).service)),
            fmt::format("has the EFFECT \"{}\" of {}{}, asked by {}", detail_, order(e.payment),
                        e.nth > 1 ? " AGAIN" : "", name(e.host))};
  }
  Line operator()(const event::Published& e) const {
    return {"kafka",
            fmt::format("stores {} in partition {} of {} at offset {}{}", order(e.payment),
                        number(e.partition), detail_, number(e.offset),
                        e.in_a_transaction ? ", in " + name(e.host) + "'s transaction" : "")};
  }
  Line operator()(const event::RecordTruncated& e) const {
    return {
        "kafka",
        fmt::format(
            "LOSES {} from {}: the old leader had acknowledged it, and the new one never got it",
            order(e.payment), detail_)};
  }
  Line operator()(const event::KafkaTransactionEnded& e) const {
    return {"kafka", fmt::format(fmt::runtime(ending_text(e.how)), name(e.host))};
  }
  Line operator()(const event::ProducerFenced& e) const {
    const bool stops = scenario_.kafka_of(application_).client.stops_when_fenced;
    return {name(e.host),
            fmt::format("logs ProducerFencedException, and {} without seeking back to {}",
                        stops ? "stops" : "polls on", order(e.payment))};
  }
  Line operator()(const event::TransactionalIdTaken& e) const {
    return {
        "kafka",
        fmt::format("fences {}'s producer, because {} starts one with the same transactional.id",
                    name(e.host), name(e.by))};
  }
  Line operator()(const event::Refunded& e) const {
    return {"gateway", fmt::format("REFUNDS {}{}: {}, asked by {}", order(e.payment),
                                   e.surplus ? " WITH NO CHARGE LEFT" : "",
                                   money(scenario_.workload[e.payment].amount), name(e.host))};
  }
  Line operator()(const event::OrderCancelled& e) const {
    return {name(e.host), fmt::format("has handled the cancellation of {}", order(e.payment))};
  }
  Line operator()(const event::RepeatDropped& e) const {
    return {e.operation == Operation::effect ? "receiver" : "gateway",
            fmt::format("already knows key {}, so it does not repeat the {}", detail_,
                        name_of(e.operation))};
  }
  Line operator()(const event::InvariantBroken& /*e*/) const {
    return {"judge", fmt::format("finds that the INVARIANT \"{}\" does not hold", detail_)};
  }
  Line operator()(const event::LuaError& /*e*/) const {
    return {"handler", fmt::format("stops with a LUA ERROR: {}", detail_)};
  }
  Line operator()(const event::Handled& e) const {
    return {name(e.host), handling_text(e.as, order(e.payment))};
  }
  Line operator()(const event::AttemptFailed& e) const {
    const bool kafka = e.error.service == Service::kafka;
    std::string_view cause = error_text(e.error.kind);
    if (kafka && e.error.kind == ErrorKind::timeout) {
      const std::uint32_t application = scenario_.application_of(*harness::consumer_on(e.host));
      cause = scenario_.kafka_of(application).producer.transactional
                  ? "a call of its Kafka transaction timed out"
                  : "the commit timed out";
    }
    return {name(e.host),
            fmt::format("fails on {} ({}{}{})", order(e.payment),
                        kafka ? "" : name_of(e.error.service), kafka ? "" : ": ", cause)};
  }
  Line operator()(const event::Exhausted& e) const {
    return {name(e.host),
            fmt::format("has used up its attempts at {}, and {}{}", order(e.payment),
                        recovery_text(e.action),
                        e.action == kafka::OnExhausted::move_on ? async_acks_pause_text() : "")};
  }
  Line operator()(const event::DeadLettered& e) const {
    const std::string topic =
        detail_.empty() ? scenario_.kafka.topic + "-dlt" : std::string(detail_);
    return {"kafka", fmt::format("stores {} in the dead-letter topic {}", order(e.payment), topic)};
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
            fmt::format("already knows key {}, so it returns its first answer and does not charge",
                        detail_)};
  }
  Line operator()(const event::ChargeForgotten& e) const {
    return {"database",
            fmt::format("loses the row that recorded a charge of {}", order(e.payment))};
  }
  Line operator()(const event::LockAwaited& e) const {
    return {"database", fmt::format("makes {} wait, because {} holds the lock on key {}",
                                    name(e.host), name(e.holder), detail_)};
  }
  Line operator()(const event::TransactionAbandoned& e) const {
    return {"database",
            fmt::format("rolls back {}'s transaction: {}", name(e.host), rollback_text(e.why))};
  }
  Line operator()(const event::ProcessChanged& e) const {
    return {name(e.host), std::string(process_text(e.to))};
  }
  Line operator()(const event::HttpRetried& e) const {
    return {
        name(e.host),
        fmt::format("gets HTTP 503 for {}, so its HTTP client waits and sends the request again",
                    order(e.payment))};
  }
  Line operator()(const event::ShutdownTimedOut& e) const {
    return {name(e.host),
            "is still busy after spring.lifecycle.timeout-per-shutdown-phase, and exits anyway"};
  }
  Line operator()(const event::PollFailed& e) const {
    return {name(e.host), fmt::format("cannot deserialize {} (partition {}, offset {}), so every "
                                      "poll() throws RecordDeserializationException",
                                      order(e.payment), number(e.partition), number(e.offset))};
  }
  Line operator()(const event::NackRefused& e) const {
    return {name(e.host), fmt::format("calls nack() on a worker thread, which throws "
                                      "IllegalStateException, so {} is never acknowledged{}",
                                      order(e.payment), async_acks_pause_text())};
  }
  Line operator()(const event::StepFired& e) const {
    return {"script", narrate_step(scenario_, scenario_.script[e.step], name(e.host))};
  }
  Line operator()(const event::StepHadNoEffect& /*e*/) const {
    return {"script", "has no effect, because there is nothing to act on"};
  }
  Line operator()(const event::FaultEnded& e) const {
    const harness::Step& step = scenario_.script[e.step];
    if (step.action == Action::isolate)
      return {"script", fmt::format("reconnects {}", name(e.host))};
    return {std::string(name_of(step.service)), "is back to normal"};
  }

 private:
  std::string order(PaymentId payment) const {
    return payment == no_payment ? "a job's request" : record_name(scenario_, payment);
  }

  // The first topic and the first group go without saying.
  kafka::Settings listener() const { return harness::pipeline_of(scenario_).listeners.at(scope_); }
  std::string of_topic() const { return scope_ == 0 ? "" : " of " + listener().topic; }
  std::string group() const { return scope_ == 0 ? "the group" : "the group " + listener().group; }

  // What follows when a record is left unacknowledged.
  std::string_view async_acks_pause_text() const {
    return scenario_.kafka_of(application_).client.async_acks
               ? "; with asyncAcks, the consumer stays paused"
               : "";
  }

  std::string name(HostId host) const {
    const auto consumer = harness::consumer_on(host);
    return consumer ? scenario_.consumers[index(*consumer)] : "producer";
  }

  const harness::Scenario& scenario_;
  std::string_view detail_;
  const CallData& data_;
  std::uint32_t scope_;
  std::uint32_t application_;
};

// Adds the line of the handler's source that caused the event, such as " [mine.lua:4]".
Line with_source(Line line, const harness::Scenario& scenario, const Trace::Entry& entry) {
  if (entry.line == 0) return line;
  line.text += fmt::format(" [{}:{}]", file_name(scenario.strategy_of(entry.source)), entry.line);
  return line;
}

}  // namespace

std::string record_name(const harness::Scenario& scenario, PaymentId record) {
  const Payment payment = scenario.workload[record];
  return payment.type.empty() ? "order " + payment.id
                              : fmt::format("the {} of order {}", payment.type, payment.order_id);
}

std::string file_name(const harness::Strategy& strategy) {
  return strategy.lua && !strategy.name.ends_with(".lua") ? strategy.name + ".lua" : strategy.name;
}

Line narrate(const harness::Scenario& scenario, const Trace::Entry& entry) {
  return with_source(visit(Narrator(scenario, entry), entry.event), scenario, entry);
}

Line narrate_in_java(const harness::Scenario& scenario, const Trace::Entry& entry) {
  Line line = visit(Narrator(scenario, entry), entry.event);
  if (const auto* failed = get_if<event::CallFailed>(&entry.event)) {
    const Error error{service_of(failed->operation, scenario.charge), failed->error};
    line.text += fmt::format(" ({})", exception_for(error));
  } else if (const auto* attempt = get_if<event::AttemptFailed>(&entry.event)) {
    line.text = fmt::format("throws {} on {}", exception_for(attempt->error),
                            record_name(scenario, attempt->payment));
  }
  return with_source(std::move(line), scenario, entry);
}

}  // namespace idemsim::reports
