// Generates the configuration files and environment variables of Spring Boot applications.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/conformance/generated/draws.hpp"

namespace idemsim::test::spring_configurations {

using Settings = std::map<std::string, std::string>;

struct Property {
  std::string_view setting;
  /// Below spring.kafka. The part after "properties." is a map's key, which is never relaxed.
  std::string_view key;
  std::vector<std::string_view> values;
};

inline std::vector<Property> properties() {
  const std::vector<std::string_view> counts{"1", "7", "50", "200"};
  const std::vector<std::string_view> milliseconds{"7000", "12000", "60000", "600000"};
  const std::vector<std::string_view> durations{"800", "900ms", "2s", "PT3S", "1m", "4S"};
  const std::vector<std::string_view> resets{"earliest", "latest", "none"};
  return {
      {"consumer.max.poll.records", "consumer.max-poll-records", counts},
      {"consumer.max.poll.records", "consumer.properties.max.poll.records", counts},
      {"consumer.max.poll.records", "properties.max.poll.records", counts},
      {"consumer.max.poll.interval.ms", "consumer.max-poll-interval", durations},
      {"consumer.max.poll.interval.ms", "consumer.properties.max.poll.interval.ms", milliseconds},
      {"consumer.session.timeout.ms", "consumer.properties.session.timeout.ms", milliseconds},
      {"consumer.session.timeout.ms", "properties.session.timeout.ms", milliseconds},
      {"consumer.heartbeat.interval.ms", "consumer.heartbeat-interval", durations},
      {"consumer.fetch.max.wait.ms", "consumer.fetch-max-wait", durations},
      {"consumer.auto.commit.interval.ms", "consumer.auto-commit-interval", durations},
      {"consumer.auto.offset.reset", "consumer.auto-offset-reset", resets},
      {"consumer.auto.offset.reset", "properties.auto.offset.reset", resets},
      {"consumer.enable.auto.commit",
       "consumer.enable-auto-commit",
       {"true", "false", "off", "yes"}},
      {"client.ack_mode",
       "listener.ack-mode",
       {"record", "BATCH", "manual_immediate", "count-time"}},
      {"client.concurrency", "listener.concurrency", {"1", "2", "3"}},
      {"client.poll_timeout", "listener.poll-timeout", durations},
      {"producer.acks", "producer.acks", {"all", "1", "-1"}},
      {"producer.acks", "producer.properties.acks", {"all", "1"}},
      {"producer.acks", "properties.acks", {"all", "1"}},
      {"producer.retries", "producer.retries", {"0", "3", "10"}}};
}

/// Keys from which idemsim derives its settings, so that Spring Boot has no value to compare.
inline std::vector<Property> derived_properties() {
  return {{"",
           "consumer.value-deserializer",
           {"org.apache.kafka.common.serialization.StringDeserializer",
            "org.apache.kafka.common.serialization.LongDeserializer",
            "org.springframework.kafka.support.serializer.ErrorHandlingDeserializer"}},
          {"", "listener.type", {"single", "batch"}},
          {"", "listener.async-acks", {"false", "false", "true"}},
          {"", "retry.topic.enabled", {"true", "false"}},
          {"", "producer.transaction-id-prefix", {"tx-", "tx-${HOSTNAME:local}-"}}};
}

// One application's files and environment variables.
class Configuration {
 public:
  explicit Configuration(std::uint64_t seed) : draws_(seed) {
    const bool is_yaml = draws_.one_in(2);
    main_file = is_yaml ? "application.yml" : "application.properties";
    Settings first = draw_document();
    first["spring.kafka.consumer.group-id"] = "payments";
    for (const Property& property : derived_properties()) {
      if (draws_.one_in(4))
        first[fmt::format("spring.kafka.{}", property.key)] = draws_.element_of(property.values);
    }
    const std::string active = draws_.one_of({"prod", "eu", "prod,eu", "eu,prod"});
    if (draws_.one_in(2)) first["spring.profiles.active"] = active;
    if (draws_.one_in(4)) variables["SPRING_PROFILES_ACTIVE"] = draws_.one_of({"prod", "eu,prod"});
    if (draws_.one_in(5)) first["spring.profiles.group.prod"] = "eu";
    std::string& text = files[main_file] = text_of(first, is_yaml);
    for (std::uint64_t more = draws_.below(3); more > 0; --more) {
      Settings document = draw_document();
      document["spring.config.activate.on-profile"] =
          draws_.one_of({"prod", "eu", "!prod", "prod & eu", "prod | eu", "default"});
      text += (is_yaml ? "---\n" : "#---\n") + text_of(document, is_yaml);
    }
    for (const char* profile : {"prod", "eu"}) {
      if (draws_.one_in(2)) continue;
      const bool yaml = draws_.one_in(2);
      add_file(fmt::format("application-{}", profile), yaml);
    }
    if (draws_.one_in(6)) add_file("application", !is_yaml);
    for (const Property& property : properties()) {
      if (!draws_.one_in(12)) continue;
      std::string name = boost::to_upper_copy(fmt::format("spring.kafka.{}", property.key));
      boost::replace_all(name, "-", draws_.one_in(2) ? "" : "_");
      variables[boost::replace_all_copy(name, ".", "_")] = draws_.element_of(property.values);
    }
  }

  /// As the lines of a .env file.
  std::string variables_text() const {
    std::string text;
    for (const auto& [name, value] : variables) text += fmt::format("{}={}\n", name, value);
    return text;
  }

  std::string main_file;
  Settings files;
  Settings variables;

 private:
  Settings draw_document() {
    Settings document;
    for (const Property& property : properties()) {
      if (!draws_.one_in(4)) continue;
      const std::string key = "spring.kafka." + relaxed(property.key);
      document[key] = draw_value(property, document);
    }
    std::vector<std::string> locations;
    while (imports_ < 5 && draws_.one_in(4)) locations.push_back(draw_import());
    if (!locations.empty())
      document["spring.config.import"] = fmt::to_string(fmt::join(locations, ","));
    return document;
  }

  // Returns the file's name.
  std::string add_file(const std::string& stem, bool is_yaml) {
    std::string name = stem + (is_yaml ? ".yml" : ".properties");
    files[name] = text_of(draw_document(), is_yaml);
    return name;
  }

  std::string draw_import() {
    const std::string stem = fmt::format("kafka{}", ++imports_);
    const bool is_yaml = draws_.one_in(2);
    for (const char* profile : {"prod", "eu"}) {
      if (draws_.one_in(2)) add_file(fmt::format("{}-{}", stem, profile), is_yaml);
    }
    const std::string name = add_file(stem, is_yaml);
    return draws_.one_in(2) ? "optional:" + name : name;
  }

  std::string relaxed(std::string_view key) {
    const std::uint64_t style = draws_.below(3);
    std::string spelt;
    for (std::size_t place = 0; place < key.size(); ++place) {
      if (key[place] != '-' || style == 0) {
        spelt += key[place];
      } else {
        spelt += style == 1 ? '_' : static_cast<char>(std::toupper(key[++place]));
      }
    }
    return spelt;
  }

  std::string draw_value(const Property& property, Settings& document) {
    std::string value(draws_.element_of(property.values));
    if (!draws_.one_in(3)) return value;
    const std::string name = fmt::format("app.value{}", ++placeholders_);
    const std::string variable = fmt::format("APP_VALUE{}", placeholders_);
    if (draws_.one_in(2)) document[name] = draws_.element_of(property.values);
    if (draws_.one_in(3)) variables[variable] = draws_.element_of(property.values);
    if (draws_.one_in(3)) return fmt::format("${{{}:${{{}:{}}}}}", variable, name, value);
    return fmt::format("${{{}:{}}}", draws_.one_in(2) ? name : variable, value);
  }

  // In YAML, the keys are nested to a depth that is drawn for each document.
  std::string text_of(const Settings& document, bool is_yaml) {
    const std::uint64_t depth = is_yaml ? draws_.below(4) : 0;
    std::string text;
    std::vector<std::string> open;
    for (const auto& [key, value] : document) {
      std::vector<std::string> parts;
      boost::split(parts, key, boost::is_any_of("."));
      const std::size_t levels = std::min<std::size_t>(depth, parts.size() - 1);
      std::size_t level = 0;
      while (level < std::min(levels, open.size()) && open[level] == parts[level]) ++level;
      for (open.resize(level); level < levels; ++level)
        text += fmt::format("{:{}}{}:\n", "", 2 * level, open.emplace_back(parts[level]));
      const bool is_quoted = is_yaml && (value.starts_with('!') || draws_.one_in(4));
      text += fmt::format("{0:{1}}{2}{3}{4}{5}{4}\n", "", 2 * levels,
                          fmt::join(std::span(parts).subspan(levels), "."), is_yaml ? ": " : "=",
                          is_quoted ? "\"" : "", value);
    }
    return text;
  }

  conformance::Draws draws_;
  int placeholders_ = 0;
  int imports_ = 0;
};

}  // namespace idemsim::test::spring_configurations
