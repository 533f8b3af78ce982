#include "reports/text/describe_table.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/core.h>

#include "base/text.hpp"

namespace idemsim::reports {
namespace {

using Row = harness::GroupSnapshot::Row;
using Cells = std::array<std::string, 9>;

Cells cells_of(const harness::Scenario& scenario, const Row& row) {
  const auto text = [](auto value) { return std::to_string(static_cast<std::int64_t>(value)); };
  Cells cells{printable(scenario.kafka.group),
              printable(scenario.kafka.topic),
              text(row.partition),
              "-",
              text(row.end),
              "-",
              "-",
              "-",
              "-"};
  if (row.committed) {
    cells[3] = text(*row.committed);
    cells[5] = text(row.end - *row.committed);
  }
  if (row.owner) {
    const std::size_t owner = index(*row.owner);
    cells[6] = printable(consumer_id(scenario, row));
    cells[7] = fmt::format("/10.0.{}.{}", 1 + owner / 240, 10 + owner % 240);
    cells[8] = printable(scenario.consumers[owner]);
  }
  return cells;
}

}  // namespace

std::string consumer_id(const harness::Scenario& scenario, const Row& row) {
  return scenario.consumers[index(*row.owner)] + "-" + sim::uuid_from(index(row.member));
}

std::string describe_table(const harness::Scenario& scenario,
                           const harness::GroupSnapshot& snapshot) {
  std::vector<Row> rows;
  std::vector<int> owned(scenario.consumers.size());
  for (const Row& row : snapshot.rows) {
    if (row.owner) ++owned[index(*row.owner)];
    if (row.owner || row.committed) rows.push_back(row);
  }
  // The member with the most partitions comes first, and unowned partitions last.
  std::ranges::sort(rows, {}, [&owned](const Row& row) {
    return std::tuple(row.owner ? -owned[index(*row.owner)] : 0, row.owner, row.partition);
  });

  std::vector<Cells> table{{"GROUP", "TOPIC", "PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET",
                            "LAG", "CONSUMER-ID", "HOST", "CLIENT-ID"}};
  std::array<std::size_t, 8> widths{15, 15, 10, 15, 15, 15, 15, 15};
  for (const Row& row : rows) {
    const Cells& cells = table.emplace_back(cells_of(scenario, row));
    for (const std::size_t column : {0U, 1U, 6U, 7U}) {
      widths.at(column) = std::max(widths.at(column), width_of(cells.at(column)));
    }
  }

  std::string text = "\n";
  for (const Cells& cells : table) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      text += padded(cells.at(column), widths.at(column)) + " ";
    }
    text += cells.back() + "\n";
  }
  return text;
}

std::string describe_warning(const harness::Scenario& scenario,
                             const harness::GroupSnapshot& snapshot) {
  const std::string group = printable(scenario.kafka.group);
  if (snapshot.state == kafka::GroupState::stable) return "";
  if (snapshot.state == kafka::GroupState::empty) {
    return fmt::format("\nConsumer group '{}' has no active members.\n", group);
  }
  return fmt::format("\nWarning: Consumer group '{}' is rebalancing.\n", group);
}

}  // namespace idemsim::reports
