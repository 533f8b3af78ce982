#include "harness/search/fault_set.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"

namespace idemsim::harness {
namespace {

constexpr bool strikes(Action action, Service service) {
  if (action == Action::lose_data) return service != Service::kafka;
  if (action == Action::restart) return service == Service::redis;
  if (action == Action::failover) return service == Service::redis || service == Service::database;
  return is_about_the_call(action) || (action >= Action::isolate && action <= Action::slow);
}

constexpr std::array<FaultKind, fault_kind_count> kinds = [] {
  std::array<FaultKind, fault_kind_count> all;
  std::size_t count = 0;
  for (std::size_t place = 0; place < action_count; ++place) {
    const auto action = static_cast<Action>(place);
    if (!strikes(action, Service::redis)) all.at(count++) = {action, std::nullopt};
    for (const Service service :
         {Service::kafka, Service::redis, Service::database, Service::gateway}) {
      if (strikes(action, service)) all.at(count++) = {action, service};
    }
  }
  return all;
}();
static_assert(kinds.back().action == Action::replay_dead_letters);

template <class Test>
FaultSet kinds_where(Test test) {
  FaultSet set;
  for (std::size_t place = 0; place < kinds.size(); ++place) set[place] = test(kinds.at(place));
  return set;
}

// An action alone stands for its default kinds, if it has any.
FaultSet kinds_of(Action action) {
  const FaultSet all = kinds_where([action](FaultKind kind) { return kind.action == action; });
  return (all & default_faults()).any() ? all & default_faults() : all;
}

FaultSet read_word(const Value& word) {
  if (is_word(word, "default")) return default_faults();
  if (is_word(word, "all")) return FaultSet().set();
  for (std::size_t place = 0; place < names<Service>.size(); ++place) {
    if (!is_word(word, names<Service>.at(place))) continue;
    return kinds_where([place](FaultKind kind) {
      return kind.service == static_cast<Service>(place) && kind.action < Action::lose_data &&
             kind.action != Action::reset;
    });
  }
  const std::size_t colon = word.text.find(':');
  Value part = word;
  part.text = word.text.substr(0, colon);

  const auto action = read_enum<Action>(part, "fault");
  if (colon == std::string::npos) return kinds_of(action);

  part.text = word.text.substr(colon + 1);
  const FaultKind wanted{action, read_enum<Service>(part, "service")};
  const FaultSet set = kinds_where([wanted](FaultKind kind) { return kind == wanted; });
  if (set.none()) word.refuse(fmt::format("there is no fault \"{}\"", wanted.name()));
  return set;
}

}  // namespace

std::string FaultKind::name() const {
  return service ? fmt::format("{}:{}", name_of(action), name_of(*service))
                 : std::string(name_of(action));
}

std::span<const FaultKind, fault_kind_count> fault_kinds() { return kinds; }

// No strategy survives the loss of its offsets, or of the store that it relies on. The other faults
// that are left out add little to these, or are made of them.
FaultSet default_faults() {
  constexpr std::array usual{Action::drop,   Action::fail,  Action::delay, Action::crash,
                             Action::pause,  Action::start, Action::stop,  Action::outage,
                             Action::rewind, Action::resend};
  return kinds_where([&usual](FaultKind kind) {
    return std::ranges::count(usual, kind.action) > 0 ||
           kind == FaultKind{Action::lose_data, Service::redis};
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
  if (set.none()) list.refuse("this leaves no fault to try");
  return set;
}

std::vector<std::string> words_for(const FaultSet& faults) {
  std::vector<std::string> words;
  FaultSet left = faults;
  for (std::size_t place = 0; place < kinds.size(); ++place) {
    if (!left[place]) continue;
    const FaultKind kind = kinds.at(place);
    const FaultSet whole = kinds_of(kind.action);
    const bool by_action =
        whole[place] && (whole & left) == whole && kind.action != Action::lose_data;
    words.push_back(by_action ? std::string(name_of(kind.action)) : kind.name());
    if (by_action) left &= ~whole;
  }
  return words;
}

}  // namespace idemsim::harness
