#include "models/application/publisher.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/input_error.hpp"
#include "models/kafka/common/placement.hpp"

namespace idemsim::kafka {
namespace {

constexpr std::uint32_t most_rounds = 500;
// DefaultKafkaProducerFactory.DEFAULT_PHYSICAL_CLOSE_TIMEOUT.
constexpr Duration producer_close_timeout = 30s;

std::string unknown_topic_message(std::string_view name, const Topics& topics) {
  std::string message = "there is no topic \"" + std::string(name) + "\"; the topics are ";
  for (const TopicSettings& topic : topics.all()) message += topic.name + ", ";
  return message + "and the setting `topics` adds others";
}

}  // namespace

const LogEntry* Publisher::source_of(const Record& record) const {
  const Topics& topics = context_.cluster.topics();
  const std::optional<TopicId> topic = topics.find(record.topic);
  if (!topic) return nullptr;
  const Log& log = topics.log(*topic);
  const bool exists = index(record.partition) < index(log.partitions()) &&
                      index(record.offset) < index(log.end(record.partition));
  return exists ? &log.at(record.partition, record.offset) : nullptr;
}

// During a fault, a handler may rightly put a record back into its topic again and again.
void Publisher::refuse_an_endless_cycle(const Record& record) const {
  Environment& environment = context_.cluster.environment();
  std::uint32_t& rounds = environment.times_sent_round[record.payment];
  rounds = context_.now() <= environment.faults_end ? 0 : rounds + 1;
  if (rounds <= most_rounds) return;
  throw InputError("the pipeline feeds itself for ever: this has sent order " + record.order_id +
                   " round " + std::to_string(most_rounds) + " times with no fault under way");
}

AddressedEntry Publisher::address(std::string_view topic, const Record& record,
                                  Contents contents) const {
  const Topics& topics = context_.cluster.topics();
  const std::optional<TopicId> target = topics.find(topic);
  if (!target) throw InputError(unknown_topic_message(topic, topics));

  LogEntry entry{record.payment};
  const LogEntry* source = source_of(record);
  if (source != nullptr) {
    entry.resend_number = source->resend_number;
    entry.hops =
        static_cast<std::uint16_t>(std::min<std::size_t>(source->hops + 1, topics.all().size()));
  }
  if (source == nullptr || entry.hops == topics.all().size()) refuse_an_endless_cycle(record);

  Payloads& payloads = context_.cluster.environment().payloads;
  entry.contents =
      payloads.add(source != nullptr ? source->contents : ContentsId::none, std::move(contents));
  const std::optional<std::string> key = payloads.key_of(entry.contents);
  const int partitions = topics.log(*target).partitions();
  const Payment payment = workload_[record.payment];
  const Partition partition = payment.partition && !key
                                  ? Partition{static_cast<int>(*payment.partition) % partitions}
                                  : partition_for(key.value_or(payment.record_key()), partitions);
  return {.partition = partition, .entry = entry, .topic = *target};
}

Task<ErrorCode> Publisher::send(sim::Thread& thread, AddressedEntry record) {
  if (transaction_ != nullptr) return transaction_->send(record);
  if (!producer_) producer_.emplace(context_, Operation::publish);
  return thread.await<ErrorCode>([this, record](auto done) { producer_->send(record, done); });
}

void Publisher::send_without_waiting(AddressedEntry record) {
  if (transaction_ != nullptr) return transaction_->send_without_waiting(record);
  if (!producer_) producer_.emplace(context_, Operation::publish);
  producer_->send_after_linger(record);
}

Task<> Publisher::close(sim::Thread& thread) {
  if (producer_)
    co_await producer_->wait_for_records(thread, thread.now() + producer_close_timeout);
}

}  // namespace idemsim::kafka
