#include "reports/story/step_notes.hpp"

#include <fmt/format.h>

#include "base/require.hpp"
#include "reports/story/harm_text.hpp"

namespace idemsim::reports {
namespace {

using HandledAs = event::Handled::As;

// Whether the consumer loses, with this event, its chance to commit what it has handled.
bool ends_the_chance_to_commit(const Event& happened, sim::HostId host) {
  using To = event::ProcessChanged::To;
  return visit(
      [host]<class Kind>(const Kind& each) {
        if constexpr (std::is_same_v<Kind, event::ProcessChanged>) {
          return each.host == host && (each.to == To::killed || each.to == To::stopped);
        } else if constexpr (std::is_same_v<Kind, event::Revoked> ||
                             std::is_same_v<Kind, event::PollTimedOut> ||
                             std::is_same_v<Kind, event::MemberRemoved> ||
                             std::is_same_v<Kind, event::CommitFailed>) {
          return each.host == host;
        } else {
          return false;
        }
      },
      happened);
}

class NoteWriter {
 public:
  using Place = std::optional<std::size_t>;

  NoteWriter(std::span<Diagram::Step> steps, std::span<const Trace::Entry* const> entries,
             const harness::Scenario& scenario)
      : steps_(steps), entries_(entries), scenario_(scenario) {}

  void write(std::optional<Violation> violation) const {
    const Place missing_commit = note_a_missing_commit();
    const Place harm = violation ? note_the_harm(*violation) : std::nullopt;
    if (!harm) return;
    Place decisive = harm;
    if (violation == Violation::double_charge || violation == Violation::repeated_effect) {
      const Place unknown =
          violation == Violation::double_charge ? note_an_unknown_outcome(*harm) : std::nullopt;
      for (const Place earlier : {missing_commit, unknown}) {
        if (earlier && earlier < harm) decisive = earlier;
      }
    }
    steps_[*decisive].matters = true;
  }

 private:
  template <class Kind>
  const Kind* at(std::size_t place) const {
    return entries_[place] != nullptr ? get_if<Kind>(&entries_[place]->event) : nullptr;
  }

  // The places of the events of one kind that pass the test.
  template <class Kind, class Test = bool (*)(const Kind&)>
  std::vector<std::size_t> all(Test test = [](const Kind& /*any*/) { return true; }) const {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
      if (const Kind* found = at<Kind>(place); found != nullptr && test(*found))
        places.push_back(place);
    }
    return places;
  }

  Place note_first(const std::vector<std::size_t>& places, std::string_view note) const {
    if (places.empty()) return std::nullopt;
    steps_[places.front()].note = note;
    return places.front();
  }
  Place note_last(const std::vector<std::size_t>& places, std::string_view note) const {
    return places.empty() ? std::nullopt : note_first({places.back()}, note);
  }

  Place note_a_missing_commit() const {
    for (const std::size_t delivery : all<event::Delivered>()) {
      if (const Place place = note_a_commit_missing_after(delivery)) return place;
    }
    return std::nullopt;
  }

  Place note_a_commit_missing_after(std::size_t delivery) const {
    const event::Delivered& first = *at<event::Delivered>(delivery);
    Place missed;
    Place acknowledged;
    for (std::size_t place = delivery + 1; place < entries_.size(); ++place) {
      if (entries_[place] == nullptr) continue;
      if (!missed && ends_the_chance_to_commit(entries_[place]->event, first.host)) missed = place;
      if (entries_[place]->scope != entries_[delivery]->scope) continue;
      if (at<event::OffsetCommitted>(place) != nullptr) return std::nullopt;
      const auto* handled = at<event::Handled>(place);
      if (handled != nullptr && handled->as == HandledAs::acknowledged) acknowledged = place;
      const auto* again = at<event::Delivered>(place);
      if (again == nullptr || again->partition != first.partition || again->offset != first.offset)
        continue;
      if (!missed) return std::nullopt;
      if (acknowledged) {
        steps_[*acknowledged].note =
            "Acknowledging is not a commit. Kafka learns nothing until the offset is committed.";
      }
      steps_[*missed].note = fmt::format(
          "The commit is missing: {} has not committed offset {}, so Kafka delivers the record "
          "again.",
          scenario_.consumers[index(*harness::consumer_on(first.host))], index(first.offset) + 1);
      return missed;
    }
    return std::nullopt;
  }

  Place note_an_unknown_outcome(std::size_t second_charge) const {
    std::vector<std::size_t> failed = all<event::CallFailed>([](const event::CallFailed& call) {
      return call.operation == Operation::charge &&
             (call.error == ErrorKind::timeout || call.error == ErrorKind::connection_lost);
    });
    std::erase_if(failed, [second_charge](std::size_t place) { return place > second_charge; });
    return note_last(failed, "This error does not cancel the charge.");
  }

  Place note_the_loss() const {
    for (const auto& places : {all<event::ProducerFenced>(), all<event::RecordTruncated>(),
                               all<event::ChargeForgotten>()}) {
      if (!places.empty()) return note_last(places, "The order is lost here.");
    }
    if (const Place skipped =
            note_last(all<event::Exhausted>(), "The consumer gives the order up unfinished."))
      return skipped;
    const auto acknowledged = all<event::Handled>(
        [](const event::Handled& handled) { return handled.as != HandledAs::retry_later; });
    if (!acknowledged.empty())
      return note_last(acknowledged, "The handler is done with the order, which is unfinished.");
    return note_first(all<event::OffsetCommitted>(),
                      "The offset is committed, although the order is unfinished.");
  }

  Place note_the_surplus() const {
    const auto again =
        all<event::Charged>([](const event::Charged& charge) { return charge.nth > 1; });
    if (!again.empty()) return note_first(again, "Nothing stops the second charge.");
    const auto refunds =
        all<event::Refunded>([](const event::Refunded& refund) { return refund.surplus; });
    if (!refunds.empty()) return note_first(refunds, "There is no charge left to refund.");
    if (all<event::OrderCancelled>().empty()) return std::nullopt;
    return note_last(all<event::Charged>(), "The order has been cancelled by now.");
  }

  Place note_the_stall() const {
    const auto put_off = all<event::Handled>(
        [](const event::Handled& handled) { return handled.as == HandledAs::retry_later; });
    for (const auto& places : {all<event::AttemptFailed>(), all<event::PollFailed>(), put_off}) {
      if (!places.empty())
        return note_last(places, "This happens again and again, so the later records wait.");
    }
    return std::nullopt;
  }

  Place note_the_harm(Violation violation) const {
    switch (violation) {
      case Violation::double_charge:
        return note_the_surplus();
      case Violation::repeated_effect:
        return note_first(all<event::EffectHappened>(
                              [](const event::EffectHappened& effect) { return effect.nth > 1; }),
                          "Nothing stops the effect from happening again.");
      case Violation::lost_order:
      case Violation::missing_effect:
        return note_the_loss();
      case Violation::stall:
        return note_the_stall();
      case Violation::rejected_order:
        return note_last(
            all<event::DeadLettered>().empty() ? all<event::Handled>() : all<event::DeadLettered>(),
            "A valid order is set aside, although nothing has gone wrong.");
      case Violation::broken_invariant:
        return note_first(all<event::InvariantBroken>(), "The run leaves the stores like this.");
      case Violation::lua_error:
        return note_first(all<event::LuaError>(), "The handler cannot go on from here.");
    }
    unknown_enumerator();
  }

  std::span<Diagram::Step> steps_;
  std::span<const Trace::Entry* const> entries_;
  const harness::Scenario& scenario_;
};

// Whether the story's entry tells of this call. A write whose caller died shows only as the fault.
bool tells_of(const Trace::Entry& entry, const harness::TracedCall& call) {
  return visit(
      [&]<class Kind>([[maybe_unused]] const Kind& each) {
        if constexpr (std::is_same_v<Kind, event::CallEnded> ||
                      std::is_same_v<Kind, event::CallFailed>) {
          return each.host == call.host && each.operation == call.operation &&
                 entry.detail == call.key;
        } else if constexpr (std::is_same_v<Kind, event::StepFired>) {
          return each.host == call.host && entry.at == call.at;
        } else if constexpr (requires {
                               each.host;
                               each.payment;
                             }) {
          return each.host == call.host && each.payment == call.order && entry.at == call.at;
        } else {
          return false;
        }
      },
      entry.event);
}

}  // namespace

void mark_the_harmful_call(std::span<Diagram::Step> steps,
                           std::span<const Trace::Entry* const> entries,
                           const harness::HarmfulCall& harm) {
  using Kind = harness::HarmfulCall::Kind;
  // A call without a key is marked only through the rollback that lets it be made again.
  const bool is_a_rollback = harm.kind == Kind::no_key;
  if ((is_a_rollback && !harm.other) || harm.kind == Kind::found_and_ignored) return;
  // The write did no harm there. It is the check that finds nothing.
  const bool is_a_missing_write =
      harm.kind == Kind::expired || harm.kind == Kind::lost_by_its_server;
  const harness::TracedCall& call = is_a_missing_write || is_a_rollback ? *harm.other : harm.call;
  const auto distance = [&](std::size_t place) {
    return std::chrono::abs(entries[place]->at - call.at);
  };
  std::optional<std::size_t> nearest;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    if (entries[place] == nullptr || !tells_of(*entries[place], call)) continue;
    if (!nearest || distance(place) < distance(*nearest)) nearest = place;
  }
  if (!nearest) return;
  for (Diagram::Step& step : steps) step.matters = false;
  steps[*nearest].matters = true;
  steps[*nearest].note = harm_note(harm.kind);
}

void add_notes(std::span<Diagram::Step> steps, std::span<const Trace::Entry* const> entries,
               const harness::Scenario& scenario, std::optional<Violation> violation) {
  NoteWriter(steps, entries, scenario).write(violation);
}

}  // namespace idemsim::reports
