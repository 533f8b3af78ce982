#include "reports/story/harm_text.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/call_text.hpp"
#include "reports/story/narrator.hpp"

namespace idemsim::reports {
namespace {

using harness::HarmfulCall;
using harness::TracedCall;

std::string at_its_line(const TracedCall& call) {
  return call.line > 0 ? fmt::format(" at line {}", call.line) : "";
}

// Such as "Redis SET NX paid:1 at line 3".
std::string call_at_its_line(const TracedCall& call) {
  return call_text(call.operation, call.key, call.data) + at_its_line(call);
}

// Such as "UPDATE payments 1 at line 9 (status PAID becomes ERROR)".
std::string call_with_its_change(const TracedCall& call) {
  const std::string change = call.data.table.empty() ? "" : change_text(call.data);
  return change.empty() ? call_at_its_line(call)
                        : fmt::format("{} ({})", call_at_its_line(call), change);
}

// Such as "charge at line 4", whatever its key.
std::string request_of(const TracedCall& call) {
  const bool selects =
      call.operation == Operation::db_select || call.operation == Operation::db_replica_select;
  return (selects ? "SELECT" : call_text(call.operation, "", {})) + at_its_line(call);
}

std::string owner_of_call(const harness::Scenario& scenario, const TracedCall& call) {
  return call.order == no_payment ? "a job" : record_name(scenario, call.order);
}

std::string who_lost_it(const harness::Scenario& scenario, const TracedCall& write) {
  if (write.data.table.empty()) return "Redis has lost";
  return scenario.database.retention ? "The database has purged or lost" : "The database has lost";
}

std::string rollback_before_a_repeat(const TracedCall& request, const TracedCall& rollback) {
  return fmt::format(
      "The rollback{} removes the row that would have stopped the repeat, but it cannot undo the "
      "{}. ",
      at_its_line(rollback), call_text(request.operation, "", {}));
}

}  // namespace

std::string harm_text(const harness::Scenario& scenario, const HarmfulCall& harm) {
  using Kind = HarmfulCall::Kind;
  const TracedCall& call = harm.call;
  const TracedCall other = harm.other.value_or(call);
  const std::string later = "the later " + request_of(other);
  switch (harm.kind) {
    case Kind::written_too_early:
      return fmt::format(
          "The {} takes effect before the work is done. Then {} finds it, and the handler returns "
          "without doing the work.",
          call_with_its_change(call), later);
    case Kind::kept_after_a_rollback:
      return fmt::format(
          "The {} is no part of the charge's transaction. It stays when that is rolled back, and "
          "{} takes it for a finished order.",
          call_with_its_change(call), later);
    case Kind::left_behind:
      return fmt::format("Nothing undoes the {}, so {} finds it on every attempt.",
                         call_with_its_change(call), later);
    case Kind::key_of_another_order:
      return fmt::format("The {} uses the key {} for {}, and {} has used the same key before.",
                         request_of(call), call.key, owner_of_call(scenario, call),
                         owner_of_call(scenario, other));
    case Kind::error_swallowed:
      return fmt::format("The {} fails, and the handler does not pass the error on.",
                         call_at_its_line(call));
    case Kind::send_not_awaited:
      return fmt::format(
          "Nothing waits for the {}, so the handler goes on as if the record had been stored.",
          call_at_its_line(call));
    case Kind::job_moves_on:
      return fmt::format("After the {}, a job makes the {}, and no run of it finishes the order.",
                         call_at_its_line(other), call_with_its_change(call));
    case Kind::found_and_ignored:
      return fmt::format(
          "The {} finds what the {} has written, and the handler goes on all the same.",
          call_at_its_line(call), call_with_its_change(other));
    case Kind::cancels_nothing:
      return fmt::format(
          "The {} finds nothing for {}, and the handler stores nothing that would stop the "
          "payment.",
          call_at_its_line(call), owner_of_call(scenario, call));
    case Kind::deleted:
      return fmt::format("The {} removes what {} would have found.", call_at_its_line(call), later);
    case Kind::expired:
      return fmt::format("The TTL of {} that the {} has set runs out, so {} finds no key.",
                         format_duration(std::chrono::ceil<std::chrono::milliseconds>(
                             call.data.ttl.value_or(Duration()))),
                         call_at_its_line(call), later);
    case Kind::lost_by_its_server:
      return fmt::format("{} what the {} wrote, so {} finds nothing.", who_lost_it(scenario, call),
                         call_at_its_line(call), later);
    case Kind::stale_read:
      return fmt::format("The {} does not see the {} yet.", call_at_its_line(call),
                         call_at_its_line(other));
    case Kind::key_changes:
      return fmt::format("The {} uses the key {}, and the {} has used {} for the same order.",
                         request_of(call), call.key,
                         call.line == other.line ? "first attempt" : request_of(other), other.key);
    case Kind::key_forgotten:
      return fmt::format(
          "The {} is sent again with the key {}, which its receiver has forgotten by then.",
          request_of(call), call.key);
    case Kind::no_key:
      return fmt::format(
          "{}The {} has no idempotency key, so its receiver cannot tell that it is a repeat.",
          harm.other ? rollback_before_a_repeat(call, other) : "", request_of(call));
    case Kind::overwrites_unseen:
      return fmt::format("The {} overwrites the {} for {}, which it has not seen.",
                         call_with_its_change(call), call_with_its_change(other),
                         owner_of_call(scenario, other));
    case Kind::unlocks_too_early:
      return fmt::format(
          "The {} releases the lock before the commit. So the {} for {} is worked out from the old "
          "row.",
          call_at_its_line(call), call_with_its_change(other), owner_of_call(scenario, other));
    case Kind::last_write:
      return fmt::format("The {} for {} is the last write to what the invariant reads.",
                         call_with_its_change(call), owner_of_call(scenario, call));
  }
  unknown_enumerator();
}

std::string_view harm_note(HarmfulCall::Kind kind) {
  using Kind = HarmfulCall::Kind;
  switch (kind) {
    case Kind::written_too_early:
      return "This is written before the work is done, and will pass for a finished order.";
    case Kind::kept_after_a_rollback:
      return "This is no part of the transaction, so it stays when the charge is rolled back.";
    case Kind::left_behind:
      return "Nothing will undo this write.";
    case Kind::key_of_another_order:
      return "Another order has used this key before.";
    case Kind::error_swallowed:
      return "The handler does not pass this error on.";
    case Kind::send_not_awaited:
      return "Nothing waits for this send.";
    case Kind::job_moves_on:
      return "The job writes this, and never finishes the order.";
    case Kind::found_and_ignored:
      return "This finds the earlier write, and the handler goes on all the same.";
    case Kind::cancels_nothing:
      return "The cancellation finds nothing, and leaves nothing behind.";
    case Kind::deleted:
      return "This removes what would have stopped the repeat.";
    case Kind::expired:
      return "The key's TTL has run out, so this finds nothing.";
    case Kind::lost_by_its_server:
      return "The server has lost the earlier write, so this finds nothing.";
    case Kind::stale_read:
      return "The replica lacks the latest write.";
    case Kind::key_changes:
      return "The first attempt had another key.";
    case Kind::key_forgotten:
      return "The key has been forgotten by now.";
    case Kind::no_key:
      return "This removes the row that would have stopped the repeat, but the external call "
             "stands.";
    case Kind::overwrites_unseen:
      return "This overwrites a write that it has not seen.";
    case Kind::unlocks_too_early:
      return "The lock is released before the commit.";
    case Kind::last_write:
      return "This is the last write to what the invariant reads.";
  }
  unknown_enumerator();
}

}  // namespace idemsim::reports
