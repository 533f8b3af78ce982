#include "live/servers/sql_server.hpp"

#include <charconv>

#include <fmt/format.h>

namespace idemsim::live {
namespace {

constexpr const char* table_of_parked_orders =
    "CREATE TABLE IF NOT EXISTS parked (payment_id varchar(255) NOT NULL);";

}  // namespace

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

// A column whose name speaks of the order is the likeliest to stay right.
std::map<std::string, std::string> SqlServer::effects_that_count(const Placeholders& ids) {
  const harness::Place place = harness::flag_value("", "the service's tables").place;
  std::map<std::string, std::string> effects;
  for (const std::vector<std::string>& row : rows_of(query_for_columns(), place).value_or(Rows())) {
    const std::string& table = row[0];
    const std::string& column = row[1];
    if (effects.contains(table) && column.find("order") == column.npos) continue;
    for (const auto& [name, id] : ids) {
      if (count(
              fmt::format("SELECT count(*) FROM {} WHERE CONCAT({}, '') = '{}'", table, column, id),
              place)
              .value_or(0) == 0)
        continue;
      const std::string query =
          fmt::format("SELECT count(*) FROM {} WHERE {} = '{{{}}}'", table, column, name);
      effects[table] = "\"sql\": " + harness::to_json(harness::flag_value(query, ""));
    }
  }
  return effects;
}

std::string SqlServer::tables_of_the_contract(const ServiceFile& service,
                                              std::string_view text_type) {
  if (!service.charge().from_contract) return "";
  std::string tables = fmt::format(
      "CREATE TABLE charges (payment_id {0} NOT NULL, order_id {0}, amount bigint);"
      "CREATE TABLE recipe_keys (id {0} PRIMARY KEY, status {0}, since bigint);",
      text_type);
  return service.parked ? tables : tables + table_of_parked_orders;
}

bool SqlServer::add_the_table_of_parked_orders() {
  return execute(table_of_parked_orders, harness::flag_value("", "the table parked").place);
}

}  // namespace idemsim::live
