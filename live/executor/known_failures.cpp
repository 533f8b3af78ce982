#include "live/executor/known_failures.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <initializer_list>

#include <fmt/format.h>

namespace idemsim::live {
namespace {

// This also reads a jar, whose entries' names are not compressed.
bool file_mentions(const std::filesystem::path& file,
                   std::initializer_list<std::string_view> phrases) {
  std::error_code is_no_file;
  if (!std::filesystem::is_regular_file(file, is_no_file)) return false;
  std::ifstream lines(file, std::ios::binary);
  for (std::string line; std::getline(lines, line);) {
    const auto is_in_line = [&line](std::string_view each) { return line.find(each) != line.npos; };
    if (std::ranges::any_of(phrases, is_in_line)) return true;
  }
  return false;
}

struct KnownDriver {
  /// How its jar's name begins, and how its URLs do.
  std::string_view jar;
  std::string_view url;
  std::string_view store;
  /// The value of "database" in a service file, or empty if the store is embedded.
  std::string_view database;
};

constexpr auto known_drivers =
    std::to_array<KnownDriver>({{"mysql-connector", "jdbc:mysql:", "MySQL", "mysql"},
                                {"mariadb-java-client", "jdbc:mariadb:", "MariaDB", "mariadb"},
                                {"/postgresql-", "jdbc:postgresql:", "PostgreSQL", "postgresql"},
                                {"mongodb-driver", "mongodb:", "MongoDB", "mongodb"},
                                {"/h2-", "jdbc:h2:", "H2"},
                                {"/hsqldb-", "jdbc:hsqldb:", "HSQLDB"},
                                {"/derby-", "jdbc:derby:", "Derby"},
                                {"/sqlite-jdbc-", "jdbc:sqlite:", "SQLite"}});

bool has_driver(const LaunchOptions& launch, const KnownDriver& driver) {
  return std::ranges::any_of(launch.command, [&](const std::string& word) {
    return word.find(driver.jar) != word.npos || file_mentions(launch.folder / word, {driver.jar});
  });
}

std::string what_to_do_about(const KnownDriver& driver) {
  if (!driver.database.empty())
    return fmt::format(R"(The service uses {}, so its service file needs "database": "{}")",
                       driver.store, driver.database);
  return fmt::format(
      "The service keeps its data in {}, an embedded store, whose calls idemsim can neither see "
      "nor fail. "
      "Give it the driver of the database that it has in production, or describe its handler in "
      "Lua (`idemsim new mine.lua`)",
      driver.store);
}

}  // namespace

bool has_refused_classic_settings(const std::filesystem::path& log) {
  return file_mentions(log, {"cannot be set when group.protocol=CONSUMER",
                             "is not supported for `group.protocol=consumer`"});
}

std::string missing_topic_in(const std::filesystem::path& log) {
  if (!file_mentions(log, {"Unknown Topic Or Partition"})) return "";
  return R"(The service has missed a topic. Name it under "topics" in its service file, or give --topic to `idemsim new`)";
}

std::string known_cause_of_failure(const LaunchOptions& launch) {
  const bool has_refused_the_url = file_mentions(
      launch.log,
      {"load driver class", "claims to not accept jdbcUrl", "No suitable driver found for jdbc:"});
  const auto given = launch.variables.find("SPRING_DATASOURCE_URL");
  if (!has_refused_the_url || given == launch.variables.end()) return missing_topic_in(launch.log);
  for (const KnownDriver& driver : known_drivers) {
    if (has_driver(launch, driver) && !given->second.starts_with(driver.url))
      return what_to_do_about(driver);
  }
  return R"(The service has no driver for the URL in SPRING_DATASOURCE_URL. Check "database" in its service file)";
}

std::string database_with_a_driver_in(const LaunchOptions& launch) {
  for (const KnownDriver& driver : known_drivers) {
    if (!driver.database.empty() && has_driver(launch, driver)) return std::string(driver.store);
  }
  return "";
}

std::string embedded_store_in(const std::filesystem::path& log) {
  for (const KnownDriver& driver : known_drivers) {
    if (driver.database.empty() && file_mentions(log, {driver.url}))
      return what_to_do_about(driver);
  }
  return "";
}

}  // namespace idemsim::live
