// Reads a scenario's "expect" key in its short and long forms, and compares it with a result.
#include "harness/format/scenario/expectation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

void read_violations(const Value& list, Expectation& expectation) {
  if (list.kind != Value::Kind::array) list.refuse("expected a list of violations, or [] for safe");
  std::vector<Violation>& violations = expectation.violations.emplace();
  for (const Value& name : list.items)
    violations.push_back(read_enum<Violation>(name, "violation"));
  std::ranges::sort(violations);
  violations.erase(std::ranges::unique(violations).begin(), violations.end());

  const Verdict implied = violations.empty() ? Verdict::safe : Verdict::violated;
  if (!expectation.verdict) expectation.verdict = implied;
  if ((expectation.verdict == Verdict::violated) == violations.empty()) {
    list.refuse(
        fmt::format("the verdict {} contradicts this list; list at least one violation for the "
                    "verdict violated, and none for any other",
                    name_of(*expectation.verdict)));
  }
}

void read_counts(const Value& counts, Expectation& expectation) {
  std::vector<std::string_view> keys(names<Fate>.begin(), names<Fate>.end());
  keys.emplace_back("total");
  require_keys(counts, keys);
  for (const Value& count : counts.items) {
    const auto fate = static_cast<Fate>(std::ranges::find(keys, count.key) - keys.begin());
    expectation.orders.emplace_back(count.key == "total" ? std::nullopt : std::optional(fate),
                                    read_count(count, 0));
  }
}

Expectation read_entry(const Value& entry) {
  require_keys(entry, spellings("strategy", "set", "verdict", "violations", "orders"));
  Expectation expectation{.line = entry.place.line};
  if (const Value* strategy = entry.find("strategy")) expectation.strategy = *strategy;
  if (const Value* set = entry.find("set")) {
    require_object(*set);
    for (const Value& value : set->items)
      expectation.settings.push_back(make_override(value.key, value));
  }
  if (const Value* verdict = entry.find("verdict")) {
    expectation.verdict = read_enum<Verdict>(*verdict, "verdict");
  }
  if (const Value* list = entry.find("violations")) read_violations(*list, expectation);
  if (const Value* counts = entry.find("orders")) read_counts(*counts, expectation);
  if (!expectation.verdict && expectation.orders.empty()) {
    entry.refuse(R"(this entry checks nothing; add "verdict", "violations" or "orders")");
  }
  return expectation;
}

Expectation read_member(const Value& member) {
  Expectation expectation{.strategy = Value{Value::Kind::string, member.key, {}, {}, member.place},
                          .line = member.place.line};
  read_violations(member, expectation);
  return expectation;
}

}  // namespace

bool Expectation::met_by(const RunResult& result) const {
  return verdict.value_or(result.verdict) == result.verdict &&
         (!violations || *violations == result.violations()) &&
         std::ranges::all_of(orders, [&result](const auto& count) {
           return count.second == (count.first ? result.count(*count.first) : result.orders);
         });
}

std::vector<Expectation> read_expectations(const Value& root) {
  const Value* expect = root.find("expect");
  if (expect == nullptr) return {};
  if (expect->kind != Value::Kind::array) require_object(*expect);
  if (expect->items.size() > limits::expectations) {
    expect->refuse(fmt::format("this has more than the limit of {} entries", limits::expectations));
  }

  std::vector<Expectation> all;
  for (const Value& item : expect->items) {
    Expectation& added =
        all.emplace_back(expect->kind == Value::Kind::array ? read_entry(item) : read_member(item));
    if (!added.strategy || added.strategy->kind == Value::Kind::object) continue;
    const std::string own = own_strategy(root);
    if (added.strategy->text == own ||
        (!names_a_handler(*added.strategy) && strategy_name(*added.strategy) == own)) {
      added.strategy.reset();
    }
  }
  return all;
}

}  // namespace idemsim::harness
