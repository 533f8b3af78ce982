// Maps Spring Boot's properties for the database and Redis, and notes where the models differ.
#include <algorithm>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"

namespace idemsim::harness::config {
namespace {

using enum DeclaredProperty::Conversion;

constexpr auto pool = std::to_array<DeclaredProperty>({
    {"connection-timeout", duration, "database.pool_timeout"},
    {"maximum-pool-size", verbatim, "database.pool_size"},
    {"transaction-isolation", unmodelled, "", "TRANSACTION_READ_COMMITTED 2"},
});

constexpr auto transaction =
    std::to_array<DeclaredProperty>({{"default-timeout", unmodelled, "", "-1"}});

constexpr auto hibernate = std::to_array<DeclaredProperty>({
    {"hibernate.connection.isolation", unmodelled, "",
     "2 READ_COMMITTED TRANSACTION_READ_COMMITTED"},
    {"jakarta.persistence.lock.timeout", unmodelled, "", "-1"},
    {"jakarta.persistence.query.timeout", unmodelled, "", "0"},
});

constexpr auto cache = std::to_array<DeclaredProperty>({
    {"client-type", verbatim, "redis.client"},
    {"timeout", duration, "redis.timeout"},
});

std::string resolved_text(const PropertyMapper& mapper, const Entry& entry) {
  std::vector<std::string> names;
  return mapper.sources.resolved(entry, names).text;
}

// PostgreSQL's driver counts its socketTimeout in seconds, and takes 0 for none.
void read_socket_timeout(PropertyMapper& mapper, const Entry& entry, const std::string& seconds) {
  if (!seconds.empty() && seconds.size() < 7 && boost::all(seconds, boost::is_digit()))
    return mapper.set_derived("database.timeout",
                              is_the_same_value(seconds, "0") ? "none" : seconds + "s", entry);
  if (!mapper.is_given("database.timeout"))
    mapper.not_understood(
        entry,
        "the driver's socketTimeout could not be read (add --set database.timeout=DURATION)");
}

// A URL or a statement can set the timeouts and the isolation level of each session.
void note_session_settings(PropertyMapper& mapper, const Entry& entry, const std::string& text) {
  for (const auto& [name, setting] :
       {std::pair{"statement_timeout", "database.statement_timeout"},
        {"lock_timeout", "database.lock_timeout"},
        {"idle_in_transaction_session_timeout", "database.idle_timeout"}}) {
    if (!boost::icontains(text, name) || mapper.is_given(setting)) continue;
    mapper.not_understood(
        entry,
        fmt::format("the {} in this value was not read (add --set {}=DURATION)", name, setting));
  }
  if (boost::icontains(text, "isolation") && !boost::contains(letters_of(text), "readcommitted"))
    mapper.not_understood(entry, "only the isolation level READ COMMITTED is modelled");
}

// A URL may hold a host and a password, so no part of it is shown.
void check_the_database(PropertyMapper& mapper) {
  constexpr std::string_view option = "socketTimeout=";
  bool is_another = false;
  for (const std::string_view key : spellings(
           "spring.datasource.url", "spring.datasource.hikari.jdbc-url", "spring.r2dbc.url")) {
    const Entry* url = mapper.sources.find(key);
    if (url == nullptr) continue;
    const std::string text = resolved_text(mapper, *url);
    const bool names_a_driver = boost::contains(text, "jdbc:") || boost::contains(text, "r2dbc:");
    const std::size_t timeout = text.find(option);
    if (names_a_driver && !boost::contains(text, ":postgres")) {
      is_another = true;
      mapper.not_understood(*url, another_database);
    } else if (timeout != std::string::npos) {
      const std::string rest = text.substr(timeout + option.size());
      read_socket_timeout(mapper, *url, rest.substr(0, rest.find('&')));
    }
    note_session_settings(mapper, *url, text);
  }
  const Entry* driver = mapper.sources.find("spring.datasource.driver-class-name");
  const std::string driver_class = driver != nullptr ? resolved_text(mapper, *driver) : "";
  if (driver != nullptr && !is_another &&
      std::ranges::any_of(
          spellings("mysql", "mariadb", "oracle", "sqlserver", "db2", ".h2.", "sqlite"),
          [&driver_class](auto name) { return boost::contains(driver_class, name); })) {
    is_another = true;
    mapper.not_understood(*driver, another_database);
  }
  const Entry* timeout =
      mapper.sources.find("spring.datasource.hikari.data-source-properties.socketTimeout");
  if (timeout != nullptr && !is_another && mapper.import.find("database.timeout") == nullptr)
    read_socket_timeout(mapper, *timeout, resolved_text(mapper, *timeout));
  for (const std::string_view key :
       spellings("connection-init-sql", "data-source-properties.options")) {
    if (const Entry* entry = mapper.sources.find(fmt::format("spring.datasource.hikari.{}", key)))
      note_session_settings(mapper, *entry, resolved_text(mapper, *entry));
  }
}

void check_redis(PropertyMapper& mapper) {
  bool has_warned_of_replicas = false;
  for (const Entry& entry : mapper.sources.entries()) {
    const auto old_key = key_below("spring.redis", entry.key);
    for (const auto& [key, conversion, setting, usual] : cache) {
      if (!old_key || letters_of(*old_key) != letters_of(key) || mapper.is_given(setting) ||
          mapper.import.find(setting) != nullptr)
        continue;
      mapper.not_understood(entry,
                            fmt::format("Spring Boot 2 reads this key, and later versions ignore "
                                        "it (write spring.data.redis, or add --set {}=VALUE)",
                                        setting));
    }
    const bool has_replicas = key_below("spring.data.redis.cluster", entry.key) ||
                              key_below("spring.data.redis.sentinel", entry.key);
    if (has_replicas && !std::exchange(has_warned_of_replicas, true)) {
      mapper.warn(entry,
                  "Redis is simulated as one server; to try a failover that loses the latest "
                  "writes, add --faults default,failover:redis");
    }
  }
}

}  // namespace

void map_boot_stores(PropertyMapper& mapper) {
  mapper.map_declared("spring.datasource.hikari", pool);
  mapper.map_declared("spring.transaction", transaction);
  mapper.map_declared("spring.jpa.properties", hibernate);
  mapper.map_declared("spring.data.redis", cache);
  check_the_database(mapper);
  check_redis(mapper);
}

}  // namespace idemsim::harness::config
