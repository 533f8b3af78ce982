#include "harness/search/fault_set.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"

namespace idemsim::harness {
namespace {

// What an action stands for if it is named without a service.
FaultSet kinds_of(Action action) {
  const FaultSet all =
      fault_kinds_where([action](FaultKind kind) { return kind.action == action; });
  return info_of(action).name_means_the_default ? all & default_faults() : all;
}

FaultSet read_word(const Value& word) {
  if (is_word(word, "default")) return default_faults();
  if (is_word(word, "all")) return FaultSet().set();
  for (std::size_t position = 0; position < names<Service>.size(); ++position) {
    if (!is_word(word, names<Service>.at(position))) continue;
    return fault_kinds_where([position](FaultKind kind) {
      return kind.service == static_cast<Service>(position) &&
             info_of(kind.action).implied_by_service;
    });
  }
  const std::size_t colon = word.text.find(':');
  Value part = word;
  part.text = word.text.substr(0, colon);

  const auto action = read_enum<Action>(part, "fault");
  if (colon == std::string::npos) return kinds_of(action);

  part.text = word.text.substr(colon + 1);
  const FaultKind wanted{action, read_enum<Service>(part, "service")};
  const FaultSet set = fault_kinds_where([wanted](FaultKind kind) { return kind == wanted; });
  if (set.none()) word.refuse(fmt::format("there is no fault \"{}\"", wanted.name()));
  return set;
}

}  // namespace

FaultSet default_faults() {
  return fault_kinds_where([](FaultKind kind) {
    const ActionInfo& action = info_of(kind.action);
    return action.searched_by_default &&
           (action.default_services.empty() || action.default_services.contains(*kind.service));
  });
}

FaultSet read_faults(const Value& list) {
  const std::vector<Value> words = read_list(list);
  FaultSet set =
      !words.empty() && words.front().text.starts_with('-') ? default_faults() : FaultSet();
  for (Value word : words) {
    const bool away = word.text.starts_with('-');
    word.text.erase(0, away ? 1 : 0);
    set = away ? set & ~read_word(word) : set | read_word(word);
  }
  if (set.none()) list.refuse("this list leaves no fault to try");
  return set;
}

std::vector<std::string> words_for(const FaultSet& faults) {
  std::vector<std::string> words;
  FaultSet left = faults;
  for (std::size_t position = 0; position < fault_kind_count; ++position) {
    if (!left[position]) continue;
    const FaultKind kind = fault_kinds()[position];
    const FaultSet whole = kinds_of(kind.action);
    // Where the bare action would mean only some of its services, the service is spelled out.
    const bool by_action =
        whole[position] && (whole & left) == whole && !info_of(kind.action).name_means_the_default;
    words.push_back(by_action ? std::string(name_of(kind.action)) : kind.name());
    if (by_action) left &= ~whole;
  }
  return words;
}

}  // namespace idemsim::harness
