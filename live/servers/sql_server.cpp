#include "live/servers/sql_server.hpp"

#include <charconv>

#include <fmt/format.h>

namespace idemsim::live {

std::optional<std::uint32_t> SqlServer::count(const std::string& query,
                                              const harness::Place& place) {
  const std::optional<Rows> rows = rows_of(query, place);
  if (!rows) return std::nullopt;
  const std::string text =
      rows->size() == 1 && rows->front().size() == 1 ? rows->front().front() : "";
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size()) return number;
  throw InputError(
      place.describe("the query must return one whole number, as SELECT count(*) does"));
}

std::optional<SqlServer::Counts> SqlServer::count_rows(const std::string& table) {
  const std::optional<Rows> rows =
      rows_of(fmt::format("SELECT payment_id, count(*) FROM {} GROUP BY payment_id", table),
              harness::flag_value("", "the table " + table).place);
  if (!rows) return std::nullopt;
  Counts counts;
  for (const std::vector<std::string>& row : *rows)
    counts[row[0]] = static_cast<std::uint32_t>(std::stoul(row[1]));
  return counts;
}

std::string SqlServer::tables_of_the_contract(const ServiceFile& service,
                                              std::string_view text_type) {
  std::string tables;
  if (service.charge().from_contract) {
    tables = fmt::format(
        "CREATE TABLE charges (payment_id {0} NOT NULL, order_id {0}, amount bigint);"
        "CREATE TABLE recipe_keys (id {0} PRIMARY KEY, status {0}, since bigint);",
        text_type);
  }
  if (!service.parked)
    tables += fmt::format("CREATE TABLE parked (payment_id {} NOT NULL);", text_type);
  return tables;
}

}  // namespace idemsim::live
