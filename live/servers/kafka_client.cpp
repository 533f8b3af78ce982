#include "live/servers/kafka_client.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include "base/input_error.hpp"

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

auto client(rd_kafka_type_t type, std::uint16_t port,
            std::vector<std::pair<const char*, std::string>> properties) {
  properties.insert(properties.end(),
                    {{"bootstrap.servers", fmt::format("127.0.0.1:{}", port)}, {"log_level", "0"}});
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

void create(rd_kafka_t* handle, const std::string& name, int partitions) {
  const auto queue = owned(rd_kafka_queue_new(handle), rd_kafka_queue_destroy);
  std::array<char, 256> cause{};
  const auto topic =
      owned(rd_kafka_NewTopic_new(name.c_str(), partitions, 1, cause.data(), cause.size()),
            rd_kafka_NewTopic_destroy);
  rd_kafka_NewTopic_t* list = topic.get();
  rd_kafka_CreateTopics(handle, &list, 1, nullptr, queue.get());
  const std::string doing = "create the topic " + name;
  const auto event = next_event(queue.get(), RD_KAFKA_EVENT_CREATETOPICS_RESULT, doing);
  check(rd_kafka_event_error(event.get()), doing);
  std::size_t count = 0;
  const auto* const* results = rd_kafka_CreateTopics_result_topics(event.get(), &count);
  check(rd_kafka_topic_result_error(results[0]), doing);
}

}  // namespace

KafkaClient::KafkaClient(std::uint16_t port, const kafka::Settings& settings)
    : settings_(settings),
      producer_(client(RD_KAFKA_PRODUCER, port, {{"linger.ms", "0"}})),
      reader_(client(RD_KAFKA_CONSUMER, port,
                     {{"group.id", settings.group},
                      {"enable.auto.commit", "false"},
                      {"fetch.wait.max.ms", "100"}})) {
  create(producer_.get(), settings.topic, settings.partitions);
  create(producer_.get(), dead_letter_topic(settings), settings.partitions);
}

void KafkaClient::produce(kafka::Position at, const std::string& key, const std::string& value) {
  const std::string place =
      fmt::format("{}@{};", static_cast<int>(at.partition), static_cast<std::int64_t>(at.offset));
  constexpr const char* doing = "store an order";
  check(rd_kafka_producev(producer_.get(), RD_KAFKA_VTYPE_TOPIC, settings_.topic.c_str(),
                          RD_KAFKA_VTYPE_PARTITION, static_cast<std::int32_t>(at.partition),
                          RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY,
                          key.data(), key.size(), RD_KAFKA_VTYPE_VALUE, value.data(), value.size(),
                          RD_KAFKA_VTYPE_HEADER, std::string(position_header).c_str(), place.data(),
                          std::ssize(place), RD_KAFKA_VTYPE_END),
        doing);
  const auto queue = owned(rd_kafka_queue_get_main(producer_.get()), rd_kafka_queue_destroy);
  const auto event = next_event(queue.get(), RD_KAFKA_EVENT_DR, doing);
  const rd_kafka_message_t* stored = rd_kafka_event_message_next(event.get());
  check(stored->err, doing);
  if (Offset{stored->offset} != at.offset)
    throw InputError(
        "the consumer produces records to the topic that it consumes, which `live` does not "
        "support");
}

bool KafkaClient::set_offsets(const kafka::Positions& positions) {
  const auto list = partitions_of(settings_.topic, settings_.partitions);
  for (const auto& [partition, offset] : positions)
    list->elems[static_cast<int>(partition)].offset = static_cast<std::int64_t>(offset);
  return rd_kafka_commit(reader_.get(), list.get(), /*async=*/0) == RD_KAFKA_RESP_ERR_NO_ERROR &&
         std::none_of(list->elems, list->elems + list->cnt,
                      [](const auto& each) { return each.err != 0; });
}

std::vector<std::optional<Offset>> KafkaClient::committed() {
  const auto list = partitions_of(settings_.topic, settings_.partitions);
  check(rd_kafka_committed(reader_.get(), list.get(), timeout_ms),
        "return the group's committed offsets");
  std::vector<std::optional<Offset>> offsets(static_cast<std::size_t>(list->cnt));
  for (int partition = 0; partition < list->cnt; ++partition) {
    if (const std::int64_t offset = list->elems[partition].offset; offset >= 0)
      offsets[partition] = Offset{offset};
  }
  return offsets;
}

std::int64_t KafkaClient::end_of(const std::string& topic, int partition) {
  std::int64_t start = 0;
  std::int64_t end = 0;
  check(rd_kafka_query_watermark_offsets(producer_.get(), topic.c_str(), partition, &start, &end,
                                         timeout_ms),
        "return the end offset of " + topic);
  return end;
}

std::vector<std::string> KafkaClient::new_dead_letters() {
  const std::string topic = dead_letter_topic(settings_);
  constexpr const char* doing = "return the dead letters";
  std::int64_t total = 0;
  for (int partition = 0; partition < settings_.partitions; ++partition)
    total += end_of(topic, partition);
  if (total > 0 && dead_letters_ == 0)
    check(rd_kafka_assign(reader_.get(), partitions_of(topic, settings_.partitions).get()), doing);
  std::vector<std::string> values;
  for (; dead_letters_ < total; ++dead_letters_) {
    const auto letter =
        owned(rd_kafka_consumer_poll(reader_.get(), timeout_ms), rd_kafka_message_destroy);
    check(letter ? letter->err : RD_KAFKA_RESP_ERR__TIMED_OUT, doing);
    values.emplace_back(static_cast<const char*>(letter->payload), letter->len);
  }
  return values;
}

}  // namespace idemsim::live
