// Queries over the typed events of a finished run. A test that uses them does not depend on the
// wording of the stories. For example, this is when the coordinator saw consumer A leave:
//
//   run.events<event::MemberRemoved>().consumer("A").with(RemovalReason::left).time()
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/core/type_name.hpp>
#include <boost/pfr/core.hpp>
#include <fmt/format.h>

#include "harness/spec/scenario.hpp"
#include "models/ledger/events.hpp"

namespace idemsim::test {

using CallResult = event::CallEnded::Found;
using HandledAs = event::Handled::As;
using ProcessChange = event::ProcessChanged::To;
using RemovalReason = event::MemberRemoved::Why;
using RollbackReason = event::TransactionAbandoned::Why;

/// The events of one type, in the order in which they happened. Each filter returns a narrower
/// selection. The scenario and the trace must outlive the selection.
template <class Kind>
class Events {
 public:
  Events(const harness::Scenario& scenario, const std::vector<Trace::Entry>& trace)
      : scenario_(&scenario) {
    for (const Trace::Entry& entry : trace) {
      if (holds_alternative<Kind>(entry.event)) entries_.push_back(&entry);
    }
  }

  /// Keeps the events for which `predicate(const Kind&)` is true.
  template <class Predicate>
  Events where(Predicate predicate) const {
    return keep([&](const Trace::Entry& entry) { return predicate(get<Kind>(entry.event)); });
  }

  /// Keeps the events in which `field` equals `value`.
  template <class Value>
  Events with(Value Kind::* field, const std::type_identity_t<Value>& value) const {
    return where([&](const Kind& each) { return each.*field == value; });
  }

  /// The same, for an event that has exactly one field of the value's type.
  template <class Value>
  Events with(const Value& value) const {
    return where([&](const Kind& each) {
      return std::get<const Value&>(boost::pfr::structure_tie(each)) == value;
    });
  }

  /// Keeps the events of the named consumer. An unknown name throws, so that a misspelt name cannot
  /// pass as a count of zero.
  Events consumer(std::string_view name) const { return consumer(&Kind::host, name); }

  /// The same, for an event that names more than one consumer.
  Events consumer(sim::HostId Kind::* field, std::string_view name) const {
    const auto& names = scenario_->consumers;
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
      throw std::invalid_argument(fmt::format("the scenario has no consumer \"{}\"", name));
    return with(field, harness::host_of(static_cast<harness::ConsumerId>(found - names.begin())));
  }

  /// Keeps the events about the order with this id. An unknown id throws.
  Events order(std::string_view id) const {
    const auto payment = scenario_->workload.find(id);
    if (!payment) throw std::invalid_argument(fmt::format("the scenario has no order \"{}\"", id));
    return with(&Kind::payment, *payment);
  }

  /// Keeps the events about this Redis key, row key or idempotency key.
  Events key(std::string_view text) const {
    return keep([text](const Trace::Entry& entry) { return entry.detail == text; });
  }

  std::size_t count() const { return entries_.size(); }

  /// When each event happened, measured from the start of the run.
  std::vector<Duration> times() const {
    std::vector<Duration> all;
    all.reserve(entries_.size());
    for (const Trace::Entry* entry : entries_) all.push_back(entry->at.time_since_epoch());
    return all;
  }

  /// When the `nth` event happened, in seconds. The first is number 0. Throws if there is none.
  double time(std::size_t nth = 0) const {
    if (nth >= count()) {
      throw std::runtime_error(fmt::format("expected at least {} matching {} events, but found {}",
                                           nth + 1, boost::core::type_name<Kind>(), count()));
    }
    return std::chrono::duration<double>(entries_[nth]->at.time_since_epoch()).count();
  }

 private:
  template <class Predicate>
  Events keep(Predicate predicate) const {
    Events kept = *this;
    std::erase_if(kept.entries_, [&](const Trace::Entry* entry) { return !predicate(*entry); });
    return kept;
  }

  const harness::Scenario* scenario_;
  std::vector<const Trace::Entry*> entries_;
};

}  // namespace idemsim::test
