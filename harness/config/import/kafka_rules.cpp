// Checks the values that mean something else to a Kafka client than to idemsim's own settings.
#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::harness::config {
namespace {

bool mentions_any(const Resolved& value, Words parts) {
  return std::ranges::any_of(parts,
                             [&value](auto part) { return boost::icontains(value.written, part); });
}

// Spring Boot, Quarkus, Spring's expression language and shells draw these anew at each start.
bool is_random(const Resolved& value) {
  return mentions_any(value,
                      spellings("${random.", "${quarkus.uuid", "randomUUID", "${RANDOM}", "$RANDOM",
                                "uuidgen", "currentTimeMillis", "nanoTime", "$(date", "${PID}"));
}

bool names_the_host(const Resolved& value) {
  for (std::size_t start = value.written.find('$'); start != std::string::npos;
       start = value.written.find('$', start + 1)) {
    const std::string rest = value.written.substr(start + 1, 100);
    if (names_the_instance(rest.substr(0, rest.find_first_of(":})")))) return true;
  }
  return false;
}

void check_the_group(PropertyMapper& mapper, const Entry& entry, const Resolved& resolved,
                     const Value& value) {
  if (is_random(resolved) || names_the_host(resolved)) {
    value.refuse(
        "this gives each process a group of its own, so every replica handles each order, which "
        "is not simulated; if your listener names another group, add --set group.name=NAME");
  }
  if (boost::contains(resolved.written, ":-") && resolved.text.starts_with('-')) {
    mapper.warn(entry,
                "${NAME:-default} is the shell's form, and Spring takes the minus sign for a part "
                "of the default; write ${NAME:default}");
  }
}

// The id is often a host name, so only whether there is one is kept.
void read_instance_id(PropertyMapper& mapper, const Entry& entry, const Resolved& resolved,
                      ImportedSetting& imported) {
  const bool is_stable = !is_random(resolved);
  imported.value.text = is_stable ? "set" : "none";
  imported.missing.reset();
  if (mapper.is_given(imported.name)) return;
  if (!is_stable) {
    return mapper.warn(entry,
                       "this id is new at each start, so a restarted consumer is a new member, as "
                       "without static membership; the simulation gives the members no ids");
  }
  // A placeholder with a default is there to be replaced, presumably with each replica's own id.
  const bool can_differ = resolved.missing || boost::contains(resolved.written, ":") ||
                          names_the_host(resolved) ||
                          boost::contains(imported.source, ", from $") ||
                          (!entry.variable.empty() && mapper.sources.container.empty());
  if (can_differ) return;
  mapper.not_understood(entry,
                        "this id is the same in every process, so a second replica would fence "
                        "the first, which is not simulated (if each has its own, add --set "
                        "consumer.group.instance.id=set)");
}

void require_one_of(const Value& value, Words words) {
  if (std::ranges::count(words, value.text) > 0) return;
  value.refuse(
      fmt::format("the Java client would not start, since it accepts only these, in lower case: {}",
                  fmt::join(words, ", ")));
}

// Returns false if an assignor is the application's own.
bool check_assignors(PropertyMapper& mapper, const Entry& entry, const Value& value) {
  constexpr std::string_view package = "org.apache.kafka.clients.consumer.";
  constexpr auto classes = spellings("RangeAssignor", "RoundRobinAssignor", "StickyAssignor",
                                     "CooperativeStickyAssignor");
  std::vector<std::string> names;
  for (std::string& name : boost::split(names, value.text, boost::is_any_of(","))) {
    boost::trim(name);
    if (name.starts_with(package) && std::ranges::count(classes, name.substr(package.size())) > 0)
      continue;
    if (boost::contains(name, ".") && !name.starts_with("org.apache.kafka.") &&
        is_safe_to_print(name, "._$")) {
      mapper.not_understood(entry, "only Kafka's own assignors are modelled");
      return false;
    }
    const std::string letters = letters_of(name.substr(name.rfind('.') + 1));
    const auto meant = std::ranges::find_if(classes, [&letters](std::string_view each) {
      return letters_of(each).starts_with(letters);
    });
    value.refuse(
        fmt::format("the Java client would not start, since it needs the full name of an "
                    "assignor's class, such as {}{}{}",
                    package, meant != classes.end() ? *meant : classes.back(),
                    mapper.import.dialect == Dialect::java
                        ? "; if this file is librdkafka's, add --dialect librdkafka"
                        : ""));
  }
  return true;
}

// These are the rules of ConsumerConfig and ProducerConfig.
bool read_as_java(PropertyMapper& mapper, const Entry& entry, ImportedSetting& imported) {
  Value& value = imported.value;
  const std::string& setting = imported.name;
  if (setting == "consumer.partition.assignment.strategy")
    return check_assignors(mapper, entry, value);
  if (setting == "consumer.auto.offset.reset" && value.text.starts_with("by_duration:")) {
    mapper.not_understood(
        entry,
        "by_duration is not modelled, and skips the orders that are older than that duration");
    value.text = "earliest";
  }
  if (setting == "consumer.auto.offset.reset")
    require_one_of(value, spellings("earliest", "latest", "none", "by_duration:DURATION"));
  if (setting == "consumer.isolation.level")
    require_one_of(value, spellings("read_committed", "read_uncommitted"));
  if (setting == "producer.acks") require_one_of(value, spellings("all", "-1", "0", "1"));
  if (boost::contains(setting, ".enable.")) {
    boost::to_lower(value.text);
    if (value.text != "true" && value.text != "false")
      value.refuse("the Java client would not start, since it accepts only true or false");
  }
  const bool is_a_number = boost::all(value.text, boost::is_digit() || boost::is_any_of("+-"));
  if (setting.ends_with(".ms") && !is_a_number) {
    value.refuse(
        "Kafka accepts only a number of milliseconds here, so the client would not start; write "
        "10000 for 10s");
  }
  return true;
}

}  // namespace

bool PropertyMapper::check_kafkas_own_rules(const Entry& entry, const Resolved& resolved,
                                            DeclaredProperty::Conversion conversion,
                                            ImportedSetting& imported) {
  if (imported.name == "consumer.group.instance.id") {
    read_instance_id(*this, entry, resolved, imported);
    return true;
  }
  if (is_given(imported.name)) return true;
  if (imported.name == "group.name") check_the_group(*this, entry, resolved, imported.value);
  if (imported.missing || conversion != DeclaredProperty::Conversion::verbatim) return true;
  const bool is_used = import.dialect == Dialect::librdkafka
                           ? read_as_librdkafka(*this, entry, imported)
                           : read_as_java(*this, entry, imported);
  if (imported.name == "producer.acks" && imported.value.text == "0") {
    not_understood(entry,
                   "acks=0 is not modelled, and with it a record can be lost without an error");
    imported.value.text = "1";
  }
  return is_used;
}

}  // namespace idemsim::harness::config
