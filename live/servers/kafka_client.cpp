#include "live/servers/kafka_client.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <thread>
#include <tuple>

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include "base/input_error.hpp"
#include "models/kafka/common/placement.hpp"

namespace idemsim::live {
namespace {

constexpr int timeout_ms = 30'000;

template <class Object>
auto owned(Object* object, void (*destroy)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, destroy);
}

void check(rd_kafka_resp_err_t error, std::string_view doing) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw InputError(fmt::format("Kafka failed to {}: {}", doing, rd_kafka_err2str(error)));
}

auto client(rd_kafka_type_t type, const std::string& brokers,
            std::vector<std::pair<const char*, std::string>> properties) {
  properties.insert(properties.end(), {{"bootstrap.servers", brokers}, {"log_level", "0"}});
  rd_kafka_conf_t* configuration = rd_kafka_conf_new();
  for (const auto& [name, value] : properties)
    rd_kafka_conf_set(configuration, name, value.c_str(), nullptr, 0);
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_events(configuration, RD_KAFKA_EVENT_DR);
  std::array<char, 256> cause{};
  rd_kafka_t* made = rd_kafka_new(type, configuration, cause.data(), cause.size());
  if (made == nullptr) throw InputError(fmt::format("librdkafka: {}", cause.data()));
  return owned<rd_kafka_t>(made, [](rd_kafka_t* handle) {
    rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
  });
}

auto partitions_of(const std::string& topic, int count) {
  auto list =
      owned(rd_kafka_topic_partition_list_new(count), rd_kafka_topic_partition_list_destroy);
  for (int partition = 0; partition < count; ++partition)
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = 0;
  return list;
}

auto next_event(rd_kafka_queue_t* queue, rd_kafka_event_type_t type, std::string_view doing) {
  while (true) {
    auto event = owned(rd_kafka_queue_poll(queue, timeout_ms), rd_kafka_event_destroy);
    if (!event) check(RD_KAFKA_RESP_ERR__TIMED_OUT, doing);
    if (rd_kafka_event_type(event.get()) == type) return event;
  }
}

// Waits for the answer to an administrative request about one topic.
void await_result(rd_kafka_queue_t* queue, rd_kafka_event_type_t type,
                  decltype(rd_kafka_CreateTopics_result_topics)* results_in,
                  std::string_view doing) {
  const auto event = next_event(queue, type, doing);
  check(rd_kafka_event_error(event.get()), doing);
  std::size_t count = 0;
  check(rd_kafka_topic_result_error(results_in(event.get(), &count)[0]), doing);
}

std::vector<std::int32_t> replicas_led_by(int leader, int brokers) {
  std::vector<std::int32_t> replicas(index(brokers));
  for (int place = 0; place < brokers; ++place) replicas[index(place)] = (leader + place) % brokers;
  return replicas;
}

// `first` leads partition 0, the next broker leads partition 1, and so on.
void create(rd_kafka_t* handle, const std::string& name, int partitions, int brokers, int first) {
  const auto queue = owned(rd_kafka_queue_new(handle), rd_kafka_queue_destroy);
  std::array<char, 256> cause{};
  const auto topic =
      owned(rd_kafka_NewTopic_new(name.c_str(), partitions, -1, cause.data(), cause.size()),
            rd_kafka_NewTopic_destroy);
  const std::string doing = "create the topic " + name;
  for (int partition = 0; partition < partitions; ++partition) {
    std::vector<std::int32_t> replicas = replicas_led_by(first + partition, brokers);
    check(rd_kafka_NewTopic_set_replica_assignment(topic.get(), partition, replicas.data(),
                                                   replicas.size(), cause.data(), cause.size()),
          doing);
  }
  rd_kafka_NewTopic_t* list = topic.get();
  rd_kafka_CreateTopics(handle, &list, 1, nullptr, queue.get());
  await_result(queue.get(), RD_KAFKA_EVENT_CREATETOPICS_RESULT, rd_kafka_CreateTopics_result_topics,
               doing);
}

auto new_producer(const std::string& brokers) {
  return client(RD_KAFKA_PRODUCER, brokers, {{"linger.ms", "0"}});
}

// The broker would create the topic of the offsets when the first consumer looks for its
// coordinator, and choose its leader at random.
auto producer_after_placing_the_group(const std::string& brokers, const kafka::Settings& settings) {
  auto producer = new_producer(brokers);
  if (const int count = settings.broker.count; count > 1) {
    create(producer.get(), "__consumer_offsets", 1, count,
           kafka::coordinator_for(settings.group, count));
  }
  // In the model, the group's coordinator is also that of the transactions.
  if (const int count = settings.broker.count; settings.producer.transactional) {
    create(producer.get(), "__transaction_state", 1, count,
           kafka::coordinator_for(settings.group, count));
  }
  return producer;
}

auto metadata_of(rd_kafka_t* handle, const std::string& name) {
  const auto topic =
      owned(rd_kafka_topic_new(handle, name.c_str(), nullptr), rd_kafka_topic_destroy);
  const rd_kafka_metadata_t* answer = nullptr;
  check(rd_kafka_metadata(handle, 0, topic.get(), &answer, timeout_ms),
        "describe the topic " + name);
  return owned(answer, rd_kafka_metadata_destroy);
}

std::string text_at(const void* bytes, std::size_t size) {
  return bytes == nullptr ? "" : std::string(static_cast<const char*>(bytes), size);
}

KafkaRecord record_in(const rd_kafka_message_t& message) {
  KafkaRecord record{text_at(message.key, message.key_len), text_at(message.payload, message.len)};
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) return record;
  for (std::size_t place = 0; place < rd_kafka_header_cnt(headers); ++place) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    rd_kafka_header_get_all(headers, place, &name, &value, &size);
    record.headers.emplace_back(name, text_at(value, size));
  }
  return record;
}

}  // namespace

KafkaClient::KafkaClient(const std::string& brokers, const kafka::Settings& settings,
                         std::vector<std::string> other_topics)
    : brokers_(brokers),
      settings_(settings),
      topics_(std::move(other_topics)),
      producer_(producer_after_placing_the_group(brokers, settings)),
      inspector_(client(RD_KAFKA_CONSUMER, brokers,
                        {{"group.id", settings.group},
                         {"enable.auto.commit", "false"},
                         {"isolation.level", "read_uncommitted"}})),
      reader_(client(RD_KAFKA_CONSUMER, brokers,
                     {{"group.id", "idemsim-reader"},
                      {"enable.auto.commit", "false"},
                      {"enable.partition.eof", "true"},
                      {"isolation.level", "read_committed"}})) {
  topics_.push_back(settings.topic);
  std::ranges::sort(topics_);
  topics_.erase(std::ranges::unique(topics_).begin(), topics_.end());
  for (const std::string& topic : topics_)
    create(producer_.get(), topic, settings.partitions, settings.broker.count, 0);
}

void KafkaClient::wait_for_topic(const std::string& name) {
  for (int tries = 0; tries < 100; ++tries) {
    const auto metadata = metadata_of(producer_.get(), name);
    const rd_kafka_metadata_topic_t* topic = metadata->topics;
    if (metadata->topic_cnt == 1 && topic->partition_cnt > 0 && topic->partitions->leader >= 0)
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

std::vector<std::size_t> KafkaClient::in_sync_replicas(Partition partition) {
  const auto metadata = metadata_of(producer_.get(), settings_.topic);
  const rd_kafka_metadata_topic_t& topic = metadata->topics[0];
  for (const auto& each : std::span(topic.partitions, index(topic.partition_cnt))) {
    if (Partition{each.id} == partition && each.leader >= 0)
      return {each.isrs, each.isrs + each.isr_cnt};
  }
  return {};
}

Offset KafkaClient::produce(const std::string& topic, Partition partition,
                            const KafkaRecord& record, std::chrono::system_clock::time_point time) {
  const std::int64_t timestamp = time.time_since_epoch() / std::chrono::milliseconds(1);
  constexpr const char* doing = "store an order";
  auto headers = owned(rd_kafka_headers_new(record.headers.size()), rd_kafka_headers_destroy);
  for (const auto& [name, value] : record.headers)
    rd_kafka_header_add(headers.get(), name.c_str(), -1, value.data(), std::ssize(value));
  check(rd_kafka_producev(producer_.get(), RD_KAFKA_VTYPE_TOPIC, topic.c_str(),
                          RD_KAFKA_VTYPE_PARTITION, static_cast<std::int32_t>(partition),
                          RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY,
                          record.key ? record.key->data() : nullptr,
                          record.key ? record.key->size() : 0, RD_KAFKA_VTYPE_VALUE,
                          record.value.data(), record.value.size(), RD_KAFKA_VTYPE_HEADERS,
                          headers.get(), RD_KAFKA_VTYPE_TIMESTAMP, timestamp, RD_KAFKA_VTYPE_END),
        doing);
  std::ignore = headers.release();  // librdkafka owns them now.
  const auto queue = owned(rd_kafka_queue_get_main(producer_.get()), rd_kafka_queue_destroy);
  const auto event = next_event(queue.get(), RD_KAFKA_EVENT_DR, doing);
  const rd_kafka_message_t* stored = rd_kafka_event_message_next(event.get());
  check(stored->err, doing);
  return Offset{stored->offset};
}

bool KafkaClient::set_offsets(const kafka::Settings& listener, const kafka::Positions& positions) {
  const std::string& group = listener.group;
  if (group != settings_.group && !of_other_groups_.contains(group)) {
    of_other_groups_.emplace(group, client(RD_KAFKA_CONSUMER, brokers_,
                                           {{"group.id", group}, {"enable.auto.commit", "false"}}));
  }
  const Client& committer = group == settings_.group ? inspector_ : of_other_groups_.at(group);
  const auto list = partitions_of(listener.topic, static_cast<int>(positions.size()));
  for (const auto& [partition, offset] : positions)
    list->elems[static_cast<int>(partition)].offset = static_cast<std::int64_t>(offset);
  return rd_kafka_commit(committer.get(), list.get(), /*async=*/0) == RD_KAFKA_RESP_ERR_NO_ERROR &&
         std::none_of(list->elems, list->elems + list->cnt,
                      [](const auto& each) { return each.err != 0; });
}

std::vector<std::optional<Offset>> KafkaClient::committed() {
  const auto list = partitions_of(settings_.topic, partitions_);
  check(rd_kafka_committed(inspector_.get(), list.get(), timeout_ms),
        "return the group's committed offsets");
  std::vector<std::optional<Offset>> offsets(static_cast<std::size_t>(list->cnt));
  for (int partition = 0; partition < list->cnt; ++partition) {
    if (const std::int64_t offset = list->elems[partition].offset; offset >= 0)
      offsets[partition] = Offset{offset};
  }
  return offsets;
}

void KafkaClient::add_a_partition() {
  const auto queue = owned(rd_kafka_queue_new(producer_.get()), rd_kafka_queue_destroy);
  std::array<char, 256> cause{};
  const auto change =
      owned(rd_kafka_NewPartitions_new(settings_.topic.c_str(), index(partitions_ + 1),
                                       cause.data(), cause.size()),
            rd_kafka_NewPartitions_destroy);
  const std::string doing = "add a partition to the topic " + settings_.topic;
  std::vector<std::int32_t> replicas = replicas_led_by(partitions_, settings_.broker.count);
  check(rd_kafka_NewPartitions_set_replica_assignment(change.get(), 0, replicas.data(),
                                                      replicas.size(), cause.data(), cause.size()),
        doing);
  rd_kafka_NewPartitions_t* list = change.get();
  rd_kafka_CreatePartitions(producer_.get(), &list, 1, nullptr, queue.get());
  await_result(queue.get(), RD_KAFKA_EVENT_CREATEPARTITIONS_RESULT,
               rd_kafka_CreatePartitions_result_topics, doing);
  read_up_to_[{settings_.topic, partitions_++}] = 0;
  wait_for_the_partitions();
  read_on();
}

// A producer that knows of the topic would have the broker create it, as soon as it is gone.
void KafkaClient::recreate_the_topic() {
  producer_ = new_producer(brokers_);
  const auto queue = owned(rd_kafka_queue_new(producer_.get()), rd_kafka_queue_destroy);
  const auto topic =
      owned(rd_kafka_DeleteTopic_new(settings_.topic.c_str()), rd_kafka_DeleteTopic_destroy);
  rd_kafka_DeleteTopic_t* list = topic.get();
  rd_kafka_DeleteTopics(producer_.get(), &list, 1, nullptr, queue.get());
  await_result(queue.get(), RD_KAFKA_EVENT_DELETETOPICS_RESULT, rd_kafka_DeleteTopics_result_topics,
               "delete the topic " + settings_.topic);
  create(producer_.get(), settings_.topic, partitions_, settings_.broker.count, 0);
  for (int partition = 0; partition < partitions_; ++partition)
    read_up_to_[{settings_.topic, partition}] = 0;
  wait_for_the_partitions();
  read_on();
}

// A broker learns of a change a moment after the controller, and a client only when it asks.
void KafkaClient::wait_for_the_partitions() {
  const auto is_known_to = [this](const Client* each) {
    const auto metadata = metadata_of(each->get(), settings_.topic);
    const rd_kafka_metadata_topic_t& topic = metadata->topics[0];
    return topic.partition_cnt == partitions_ &&
           std::ranges::all_of(std::span(topic.partitions, index(partitions_)),
                               [](const auto& partition) { return partition.leader >= 0; });
  };
  for (int tries = 0; tries < 200; ++tries) {
    if (std::ranges::all_of(std::array{&inspector_, &reader_, &producer_}, is_known_to)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  check(RD_KAFKA_RESP_ERR__TIMED_OUT, "elect the leaders of the topic " + settings_.topic);
}

void KafkaClient::start_reading() {
  for (const std::string& topic : topics_) {
    for (int partition = metadata_of(inspector_.get(), topic)->topics[0].partition_cnt - 1;
         partition >= 0; --partition)
      read_up_to_[{topic, partition}] = 0;
  }
  read_on();
}

void KafkaClient::read_on() {
  const auto list = partitions_of(settings_.topic, 0);
  for (const auto& [place, offset] : read_up_to_)
    rd_kafka_topic_partition_list_add(list.get(), place.first.c_str(), place.second)->offset =
        offset;
  check(rd_kafka_assign(reader_.get(), list.get()), "let idemsim read the topics");
}

// The event for a partition's end has the offset after any markers and aborted records there.
std::vector<StoredRecord> KafkaClient::new_records() {
  std::vector<StoredRecord> records;
  while (const auto message =
             owned(rd_kafka_consumer_poll(reader_.get(), 0), rd_kafka_message_destroy)) {
    const bool is_the_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (!is_the_end && message->err != RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    const std::string topic = rd_kafka_topic_name(message->rkt);
    read_up_to_[{topic, message->partition}] = message->offset + (is_the_end ? 0 : 1);
    if (is_the_end) continue;
    records.push_back(
        {topic, {Partition{message->partition}, Offset{message->offset}}, record_in(*message)});
  }
  return records;
}

bool KafkaClient::has_read_everything() {
  return std::ranges::all_of(read_up_to_, [this](const auto& read) {
    const auto& [topic, partition] = read.first;
    std::int64_t start = 0;
    std::int64_t end = 0;
    const rd_kafka_resp_err_t error = rd_kafka_query_watermark_offsets(
        inspector_.get(), topic.c_str(), partition, &start, &end, timeout_ms);
    if (error == RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION ||
        error == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE) {
      metadata_of(inspector_.get(), topic);  // The client then learns of the new leader.
      return false;
    }
    check(error, "return the end offset of " + topic);
    return read.second >= end;
  });
}

}  // namespace idemsim::live
