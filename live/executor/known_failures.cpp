#include "live/executor/known_failures.hpp"

#include <algorithm>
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

bool has_a_mysql_driver(const LaunchOptions& launch) {
  const auto names_one = [&launch](const std::string& word) {
    return word.find("mysql-connector") != word.npos ||
           file_mentions(launch.folder / word, {"mysql-connector", "mariadb-java-client"});
  };
  return file_mentions(launch.log, {"com.mysql.", "org.mariadb."}) ||
         std::ranges::any_of(launch.command, names_one);
}

}  // namespace

bool has_refused_classic_settings(const std::filesystem::path& log) {
  return file_mentions(log, {"cannot be set when group.protocol=CONSUMER",
                             "is not supported for `group.protocol=consumer`"});
}

std::string known_cause_of_failure(const LaunchOptions& launch) {
  const bool has_refused_the_url = file_mentions(
      launch.log, {"load driver class org.postgresql.Driver", "driver class: org.postgresql.Driver",
                   "claims to not accept jdbcUrl, jdbc:postgresql:",
                   "No suitable driver found for jdbc:postgresql:"});
  if (!has_refused_the_url) return "";
  return fmt::format(
      "The service {}, and the only database that idemsim runs is PostgreSQL. It failed on the "
      "PostgreSQL URL that idemsim gave it in SPRING_DATASOURCE_URL. Describe its handler in Lua "
      "instead (`idemsim new mine.lua`)",
      has_a_mysql_driver(launch) ? "uses MySQL or MariaDB"
                                 : "uses a JDBC driver for another database, such as MySQL");
}

}  // namespace idemsim::live
