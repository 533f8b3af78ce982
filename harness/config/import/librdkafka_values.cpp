// Reads a value as rd_kafka_conf_set does, with the ranges of librdkafka's CONFIGURATION.md.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::harness::config {
namespace {

struct NumberRange {
  std::string_view setting;
  long long least;
  long long most;
};

constexpr auto number_ranges =
    std::to_array<NumberRange>({{"consumer.session.timeout.ms", 1, 3'600'000},
                                {"consumer.heartbeat.interval.ms", 1, 3'600'000},
                                {"consumer.max.poll.interval.ms", 1, 86'400'000},
                                {"consumer.auto.commit.interval.ms", 0, 86'400'000},
                                {"consumer.fetch.max.wait.ms", 0, 300'000},
                                {"consumer.request.timeout.ms", 10, 300'000},
                                {"consumer.retry.backoff.ms", 1, 300'000},
                                {"consumer.retry.backoff.max.ms", 1, 300'000},
                                {"producer.request.timeout.ms", 1, 900'000},
                                {"producer.delivery.timeout.ms", 0, INT32_MAX},
                                {"producer.retry.backoff.ms", 1, 300'000},
                                {"producer.retry.backoff.max.ms", 1, 300'000}});

[[noreturn]] void refuse(const Value& value, std::string_view accepted) {
  value.refuse(fmt::format("librdkafka would not start, because it accepts only {}", accepted));
}

// librdkafka ignores whatever follows the digits, so 45s means 45 milliseconds. A leading 0 makes
// the number octal.
void read_number(PropertyMapper& mapper, const Entry& entry, const NumberRange& range,
                 Value& value) {
  char* end = nullptr;
  const long long number = std::strtoll(value.text.c_str(), &end, 0);
  if (end == value.text.c_str() || number < range.least || number > range.most)
    refuse(value, fmt::format("a number of milliseconds from {} to {}", range.least, range.most));
  if (std::exchange(value.text, std::to_string(number)) != std::to_string(number))
    mapper.warn(entry, fmt::format("librdkafka reads this value as {} milliseconds", number));
}

bool is_one_of(const std::string& text, Words words) { return std::ranges::count(words, text) > 0; }

}  // namespace

bool read_as_librdkafka(PropertyMapper& mapper, const Entry& entry, ImportedSetting& imported) {
  Value& value = imported.value;
  const std::string word = boost::to_lower_copy(value.text);
  if (const auto range = std::ranges::find(number_ranges, imported.name, &NumberRange::setting);
      range != number_ranges.end()) {
    read_number(mapper, entry, *range, value);
    if (value.text != "0") return true;
    if (imported.name == "consumer.auto.commit.interval.ms") return false;
    // A delivery timeout of 0 means that there is none.
    if (imported.name == "producer.delivery.timeout.ms") value.text = std::to_string(range->most);
  } else if (boost::contains(imported.name, ".enable.")) {
    const bool is_on = is_one_of(word, spellings("true", "t", "1"));
    if (!is_on && !is_one_of(word, spellings("false", "f", "0"))) refuse(value, "true or false");
    value.text = is_on ? "true" : "false";
  } else if (imported.name == "consumer.auto.offset.reset") {
    if (!is_one_of(word, spellings("earliest", "smallest", "beginning", "latest", "largest", "end",
                                   "error")))
      refuse(value, "earliest, smallest, beginning, latest, largest, end and error");
  } else if (imported.name == "consumer.partition.assignment.strategy" && word != value.text) {
    refuse(value, "the assignors range, roundrobin and cooperative-sticky, in lower case");
  }
  return true;
}

}  // namespace idemsim::harness::config
