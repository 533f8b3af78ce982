#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "reports/data/tables.hpp"
#include "studies/trials/figures.hpp"

namespace idemsim::reports {
namespace {

using Fields = std::vector<std::string>;

// A spreadsheet would run text that begins like a formula, unless an apostrophe comes first.
std::string field_of(const Json& value) {
  if (!value.is_string() && !value.is_array()) return value.dump();
  std::string text = printable(value.is_array() ? boost::join(value.get<Fields>(), " ")
                                                : value.get<std::string>());
  if (text.find_first_of("=+-@") == text.find_first_not_of(' ') && !text.empty())
    text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_of(const Json& rows, const Json& settings, const Fields& keys) {
  Fields fields;
  for (const Json& setting : settings) fields.push_back(field_of(setting));
  fields.insert(fields.end(), keys.begin(), keys.end());
  for (const Figure& figure : figures()) {
    for (const char* suffix : {"", "_min", "_max"})
      fields.push_back(fmt::format("{}{}", figure.key, suffix));
  }
  std::string text = boost::join(fields, ",") + ",command\r\n";
  for (const Json& row : rows) {
    fields.clear();
    for (const Json& value : row.value("values", Json::array())) fields.push_back(field_of(value));
    for (const std::string& key : keys) fields.push_back(field_of(row.at(key)));
    for (const Figure& figure : figures()) {
      for (const char* which : {"median", "min", "max"})
        fields.push_back(fmt::to_string(figure.in(row.at("spread"), which)));
    }
    text += fmt::format("{},{}\r\n", fmt::join(fields, ","), field_of(row.at("command")));
  }
  return text;
}

}  // namespace

std::string comparison_csv(const Json& document) {
  return csv_of(document.at("cells"), Json::array(),
                {"scenario", "strategy", "charge", "verdict", "violations", "exercised",
                 "applicable", "seed", "violated_runs"});
}

std::string sweep_csv(const Json& document) {
  return csv_of(document.at("points"), document.at("settings"),
                {"verdict", "violations", "seed", "violated_runs"});
}

}  // namespace idemsim::reports
