#include "reports/text/outcome_text.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::reports {

std::string mark_of(const Json& cell) {
  if (cell.at("verdict") == "safe") return cell.value("exercised", true) ? "ok" : "-";
  if (cell.at("verdict") == "inconclusive") return cell.value("applicable", true) ? "?" : "n/a";
  constexpr auto marks = harness::spellings("DBL", "LST", "STL", "REJ");
  constexpr auto names = harness::names<Violation>;
  const auto mark = [&](const Json& name) {
    return marks.at(static_cast<std::size_t>(std::ranges::find(names, name.get<std::string>()) -
                                             names.begin()));
  };
  const Json& violations = cell.at("violations");
  if (violations.size() == 1) return std::string(mark(violations[0]));
  return {mark(violations.at(0)).front(), '+',
          violations.size() == 2 ? mark(violations[1]).front() : '+'};
}

std::string outcome_of(const Json& cell) {
  const std::string mark = mark_of(cell);
  if (mark == "ok") return "safe";
  if (mark == "-") return "safe, not exercised";
  if (mark == "?") return "inconclusive";
  if (mark == "n/a") return "not applicable";
  return boost::replace_all_copy(
      boost::join(cell.at("violations").get<std::vector<std::string>>(), " and "), "-", " ");
}

Matrix::Matrix(const Json& document)
    : cells(document.at("cells")),
      charges(document.at("charges").get<std::vector<std::string>>()),
      seeds(document.at("seeds").get<std::uint32_t>()) {
  for (const Json& scenario : document.at("scenarios"))
    scenarios.push_back(text_in(scenario, "name"));
  for (const Json& strategy : document.at("strategies"))
    strategies.push_back(text_in(strategy, "name"));
}

std::size_t Matrix::safe_in(std::size_t charge, std::size_t strategy) const {
  std::size_t count = 0;
  for (std::size_t scenario = 0; scenario < scenarios.size(); ++scenario)
    count += at(charge, scenario, strategy).at("verdict") == "safe" ? 1 : 0;
  return count;
}

std::vector<std::size_t> Matrix::best(std::size_t charge) const {
  std::vector<std::size_t> all;
  std::size_t most = 1;
  for (std::size_t strategy = 0; strategy < strategies.size(); ++strategy) {
    const std::size_t held = safe_in(charge, strategy);
    if (held > most) all.clear();
    if (held >= most) all.push_back(strategy);
    most = std::max(most, held);
  }
  return all;
}

std::string Matrix::answer(std::size_t charge) const {
  const std::vector<std::size_t> places = best(charge);
  if (places.empty()) return "no strategy was safe in any scenario";
  std::vector<std::string_view> names;
  names.reserve(places.size());
  for (const std::size_t place : places) names.emplace_back(strategies[place]);
  const bool several = names.size() > 1;
  return fmt::format("{} safe in {} of {}",
                     several && names.size() == strategies.size()
                         ? "every strategy was"
                         : fmt::format("{} {}", fmt::join(names, ", "), several ? "were" : "was"),
                     safe_in(charge, places.front()), counted(scenarios.size(), "scenario"));
}

std::pair<std::string_view, std::string_view> Matrix::kind_of(std::size_t charge) const {
  if (charges[charge] == "gateway") return {"Gateway charge", "a call that no rollback undoes"};
  return {"Database charge", "a row in the consumer's own database"};
}

std::string Matrix::caveat() const {
  return fmt::format(
      "Each cell is {}, and says nothing of other faults.",
      seeds == 1 ? "one run of its script" : fmt::format("the worst of {} seeds", seeds));
}

}  // namespace idemsim::reports
