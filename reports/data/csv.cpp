#include <functional>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/tables.hpp"
#include "studies/trials/figures.hpp"

namespace idemsim::reports {
namespace {

using studies::TrialResult;

// A spreadsheet would run text that begins like a formula, unless an apostrophe comes first.
std::string csv_field(std::string_view raw) {
  std::string text = printable(raw);
  if (text.find_first_of("=+-@") == text.find_first_not_of(' ') && !text.empty())
    text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

struct CsvColumn {
  std::string name;
  std::function<std::string(const TrialResult&)> text_of;
};
using CsvColumns = std::vector<CsvColumn>;

void add_outcome_columns(CsvColumns& columns) {
  columns.push_back({"verdict", [](const TrialResult& trial) {
                       return std::string(harness::name_of(trial.outcome.verdict));
                     }});
  columns.push_back({"violations", [](const TrialResult& trial) {
                       return fmt::format(
                           "{}", fmt::join(harness::names_of(trial.outcome.violations), " "));
                     }});
}

// The columns that end the rows of both comparisons and sweeps.
void add_result_columns(CsvColumns& columns) {
  using studies::Spread;
  columns.push_back({"seed", [](const TrialResult& trial) { return fmt::to_string(trial.seed); }});
  columns.push_back({"violated_runs",
                     [](const TrialResult& trial) { return fmt::to_string(trial.violated_runs); }});
  for (const studies::Figure& figure : studies::figures()) {
    const auto add = [&](std::string_view suffix, double Spread::* member) {
      columns.push_back(
          {fmt::format("{}{}", figure.key, suffix), [&figure, member](const TrialResult& trial) {
             return fmt::to_string(figure.in(trial.spreads).*member);
           }});
    };
    add("", &Spread::median);
    add("_min", &Spread::min);
    add("_max", &Spread::max);
  }
  columns.push_back({"command", [](const TrialResult& trial) { return trial.command; }});
}

std::string csv_of(const CsvColumns& columns, const std::vector<TrialResult>& trials) {
  std::vector<std::string> fields;
  fields.reserve(columns.size());
  for (const CsvColumn& column : columns) fields.push_back(csv_field(column.name));
  std::string text = fmt::format("{}\r\n", fmt::join(fields, ","));
  for (const TrialResult& trial : trials) {
    fields.clear();
    for (const CsvColumn& column : columns) fields.push_back(csv_field(column.text_of(trial)));
    text += fmt::format("{}\r\n", fmt::join(fields, ","));
  }
  return text;
}

}  // namespace

std::string comparison_csv(const studies::Comparison& comparison) {
  CsvColumns columns{{"scenario", [](const TrialResult& trial) { return trial.label.scenario; }},
                     {"strategy", [](const TrialResult& trial) { return trial.label.strategy; }},
                     {"charge", [](const TrialResult& trial) {
                        return std::string(harness::name_of(trial.label.charge));
                      }}};
  add_outcome_columns(columns);
  columns.push_back({"exercised", [](const TrialResult& trial) {
                       return fmt::format("{}", trial.outcome.exercised);
                     }});
  columns.push_back({"applicable", [](const TrialResult& trial) {
                       return fmt::format("{}", trial.outcome.applicable);
                     }});
  add_result_columns(columns);
  return csv_of(columns, comparison.cells);
}

std::string sweep_csv(const studies::Sweep& sweep) {
  CsvColumns columns;
  for (std::size_t place = 0; place < sweep.settings.size(); ++place)
    columns.push_back({sweep.settings[place],
                       [place](const TrialResult& trial) { return trial.label.values.at(place); }});
  add_outcome_columns(columns);
  add_result_columns(columns);
  return csv_of(columns, sweep.points);
}

}  // namespace idemsim::reports
