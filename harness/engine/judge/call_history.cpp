#include "harness/engine/judge/call_history.hpp"

#include <algorithm>
#include <set>
#include <type_traits>

#include <boost/mp11/algorithm.hpp>

#include "base/require.hpp"

namespace idemsim::harness {
namespace {

using Harm = HarmfulCall::Kind;
using Found = event::CallEnded::Found;

constexpr std::size_t entries_kept_at_each_end = 10'000;
constexpr std::size_t most_orders_followed = 2'000;
// How far back a delivery is followed from the point where it goes wrong.
constexpr std::size_t most_calls_of_a_delivery = 24;

using KeptEvents =
    boost::mp11::mp_list<event::Delivered, event::Relayed, event::CallEnded, event::CallFailed,
                         event::Handled, event::AttemptFailed, event::Stored, event::Charged,
                         event::ChargeReplayed, event::EffectHappened, event::RepeatDropped,
                         event::Refunded, event::TransactionAbandoned, event::InvariantBroken>;

bool is_kept(const Event& happened) {
  return visit(
      []<class Kind>(const Kind& /*any*/) {
        return boost::mp11::mp_contains<KeptEvents, Kind>::value;
      },
      happened);
}

TracedCall call_in(const Trace::Entry& entry) {
  TracedCall call{.at = entry.at,
                  .order = no_payment,
                  .operation = Operation::charge,
                  .key = entry.detail,
                  .line = entry.line,
                  .application = entry.source,
                  .data = entry.data};
  visit(
      [&call](const auto& each) {
        if constexpr (requires { each.host; }) call.host = each.host;
        if constexpr (requires { each.payment; }) call.order = each.payment;
        if constexpr (requires { each.operation; }) call.operation = each.operation;
      },
      entry.event);
  if (holds_alternative<event::Refunded>(entry.event)) call.operation = Operation::refund;
  if (holds_alternative<event::TransactionAbandoned>(entry.event))
    call.operation = Operation::db_rollback;
  return call;
}

bool is_in_redis(const TracedCall& call) {
  return info_of(call.operation).service == Service::redis;
}
bool is_about_a_row_or_a_key(const TracedCall& call) {
  return !call.key.empty() && (is_in_redis(call) || !call.data.table.empty());
}
bool have_one_target(const TracedCall& one, const TracedCall& other) {
  return one.key == other.key && one.data.table == other.data.table &&
         is_in_redis(one) == is_in_redis(other);
}
bool is_a_claim(const TracedCall& call) {
  return call.operation == Operation::db_insert || call.operation == Operation::redis_set_nx;
}
bool is_a_release(const TracedCall& call) {
  return call.operation == Operation::redis_del || call.operation == Operation::redis_eval;
}

// Answers one question about the history. A place is a position in it.
class HarmFinder {
 public:
  using Place = std::optional<std::size_t>;

  HarmFinder(const Scenario& scenario, std::vector<const Trace::Entry*> entries)
      : scenario_(scenario), entries_(std::move(entries)) {
    calls_.reserve(entries_.size());
    for (const Trace::Entry* entry : entries_) calls_.push_back(call_in(*entry));
  }

  std::vector<HarmfulCall> found;

  void follow_a_loss(PaymentId order, const std::string& effect) {
    const Place queued = last_before<event::CallEnded>(entries_.size(), [&](std::size_t place) {
      return calls_[place].order == order && at<event::CallEnded>(place)->found == Found::queued &&
             (effect.empty() || calls_[place].key == effect);
    });
    if (queued) add(Harm::send_not_awaited, *queued);
    follow_a_dropped_request(order);
    // The first acknowledgement loses the order. Later ones only find it marked as done.
    if (const Place acknowledged =
            first_acknowledgement([order](PaymentId each) { return each == order; }))
      follow_a_decision(*acknowledged, Harm::written_too_early);
    if (found.empty()) follow_the_jobs(order);
  }

  void follow_a_stall(PaymentId order) {
    const Place last = last_before(entries_.size(), [&](std::size_t place) {
      return calls_[place].order == order && ends_a_delivery(place);
    });
    if (last && at<event::Handled>(*last) != nullptr) follow_a_decision(*last, Harm::left_behind);
  }

  void follow_a_repeat(PaymentId order, const std::string& effect) {
    std::vector<std::size_t> charges;
    std::vector<std::size_t> refunds;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
      if (calls_[place].order != order) continue;
      const bool is_the_effect =
          at<event::EffectHappened>(place) != nullptr && calls_[place].key == effect;
      if (effect.empty() ? at<event::Charged>(place) != nullptr : is_the_effect)
        charges.push_back(place);
      if (effect.empty() && at<event::Refunded>(place) != nullptr) refunds.push_back(place);
    }
    const std::vector<std::size_t>& repeats = charges.size() > 1 ? charges : refunds;
    if (repeats.size() < 2) return follow_a_cancellation(order);
    follow_the_checks(repeats[0], repeats[1]);
    // A key is often made afresh only because the row that held it is gone.
    if (const std::optional<HarmfulCall> of_the_key = compare_the_keys(repeats[0], repeats[1])) {
      const bool comes_first = of_the_key->kind == Harm::key_changes &&
                               std::ranges::count(found, Harm::deleted, &HarmfulCall::kind) == 0;
      found.insert(comes_first ? found.begin() : found.end(), *of_the_key);
    }
    follow_an_ignored_row(repeats[1]);
  }

  void follow_an_invariant(const std::string& name) {
    const Place broken = last_before<event::InvariantBroken>(
        entries_.size(), [&](std::size_t place) { return calls_[place].key == name; });
    if (!broken) return;
    const auto was_read = [&](std::size_t place) {
      return is_about_a_row_or_a_key(calls_[place]) &&
             calls_[*broken].data.tables_read.contains(calls_[place].data.table);
    };
    last_before<event::Stored>(
        *broken, [&](std::size_t place) { return was_read(place) && follow_an_overwrite(place); });
    const Place last = last_before<event::Stored>(*broken, was_read);
    if (!last) return;
    add(Harm::last_write, *last, last_before<event::Stored>(*last, [&](std::size_t place) {
          return calls_[place].data.table == calls_[*last].data.table &&
                 calls_[place].order != calls_[*last].order;
        }));
  }

 private:
  template <class Kind>
  const Kind* at(std::size_t place) const {
    return get_if<Kind>(&entries_[place]->event);
  }
  template <class Kind = void, class Test>
  Place last_before(std::size_t end, Test test) const {
    for (std::size_t place = end; place-- > 0;) {
      if constexpr (!std::is_void_v<Kind>) {
        if (at<Kind>(place) == nullptr) continue;
      }
      if (test(place)) return place;
    }
    return std::nullopt;
  }
  void add(Harm kind, std::size_t call, Place other = {}) {
    found.push_back({kind, calls_[call], other ? std::optional(calls_[*other]) : std::nullopt});
  }

  bool ends_a_delivery(std::size_t place) const {
    return at<event::Handled>(place) != nullptr || at<event::AttemptFailed>(place) != nullptr;
  }
  bool is_a_call(std::size_t place) const {
    return at<event::CallEnded>(place) != nullptr || at<event::CallFailed>(place) != nullptr;
  }
  bool are_of_one_order(std::size_t one, std::size_t other) const {
    const auto id_at = [this](std::size_t place) {
      const PaymentId order = calls_[place].order;
      return order == no_payment ? std::string() : scenario_.workload[order].order_id;
    };
    return id_at(one).empty() || id_at(other).empty() || id_at(one) == id_at(other);
  }

  // The calls that the same delivery, or the same run of a job, has made before. The latest is
  // first.
  std::vector<std::size_t> calls_leading_to(std::size_t end) const {
    std::vector<std::size_t> calls;
    last_before(end, [&](std::size_t place) {
      if (calls_[place].host != calls_[end].host || calls_[place].order != calls_[end].order)
        return false;
      if (is_a_call(place)) calls.push_back(place);
      return at<event::Delivered>(place) != nullptr || at<event::Relayed>(place) != nullptr ||
             ends_a_delivery(place) || calls.size() == most_calls_of_a_delivery;
    });
    return calls;
  }

  Place last_write_before(std::size_t end, const TracedCall& target) const {
    return last_before<event::Stored>(end, [&](std::size_t place) {
      return is_about_a_row_or_a_key(calls_[place]) && have_one_target(calls_[place], target);
    });
  }

  template <class Test>
  Place first_acknowledgement(Test is_of_the_record) const {
    for (std::size_t place = 0; place < entries_.size(); ++place) {
      const auto* handled = at<event::Handled>(place);
      if (handled != nullptr && handled->as != event::Handled::As::retry_later &&
          is_of_the_record(handled->payment))
        return place;
    }
    return std::nullopt;
  }

  // The listener has done its part, and a job ought to have done the rest.
  void follow_the_jobs(PaymentId order) {
    std::set<std::uint32_t> threads_of_jobs;
    Place own;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
      const TracedCall& call = calls_[place];
      if (is_a_call(place) && call.order == no_payment) threads_of_jobs.insert(call.data.thread);
      if (at<event::Stored>(place) == nullptr || !is_about_a_row_or_a_key(call) ||
          call.data.found == call.data.written)
        continue;
      const bool is_of_a_job = threads_of_jobs.contains(call.data.thread);
      if (is_of_a_job && own) return add(Harm::job_moves_on, place, own);
      if (!is_of_a_job && call.order == order) own = place;
    }
  }

  void follow_a_cancellation(PaymentId order) {
    const Workload& workload = scenario_.workload;
    const Place acknowledged = first_acknowledgement([&](PaymentId each) {
      return workload.is_a_cancellation(each) && workload.payment_of(each) == order;
    });
    if (!acknowledged) return;
    Place empty_read;
    for (const std::size_t place : calls_leading_to(*acknowledged)) {
      const auto* ended = at<event::CallEnded>(place);
      if (ended == nullptr || !is_about_a_row_or_a_key(calls_[place])) continue;
      if (ended->found != Found::nothing) return;
      if (!empty_read) empty_read = place;
    }
    if (empty_read) add(Harm::cancels_nothing, *empty_read);
  }

  void follow_an_ignored_row(std::size_t repeat) {
    for (const std::size_t place : calls_leading_to(repeat)) {
      const auto* ended = at<event::CallEnded>(place);
      if (ended == nullptr || ended->found != Found::existing ||
          !is_about_a_row_or_a_key(calls_[place]))
        continue;
      const Place write = last_write_before(place, calls_[place]);
      // A row that every order shares, such as a counter, says nothing about this one.
      const std::string order_id = scenario_.workload[calls_[repeat].order].order_id;
      if (write && calls_[place].key.find(order_id) != std::string::npos)
        return add(Harm::found_and_ignored, place, write);
    }
  }

  // The gateway took a request for a repeat, although its key came with another order before.
  void follow_a_dropped_request(PaymentId order) {
    last_before(entries_.size(), [&](std::size_t place) {
      const bool is_dropped =
          at<event::ChargeReplayed>(place) != nullptr || at<event::RepeatDropped>(place) != nullptr;
      if (!is_dropped || calls_[place].order != order) return false;
      const Place first = last_before<event::Stored>(place, [&](std::size_t earlier) {
        return !is_about_a_row_or_a_key(calls_[earlier]) &&
               calls_[earlier].key == calls_[place].key;
      });
      if (!first || calls_[*first].order == order) return false;
      add(Harm::key_of_another_order, place, first);
      return true;
    });
  }

  // Finds out what made the delivery that ends here leave its order unfinished.
  void follow_a_decision(std::size_t end, Harm of_an_own_write) {
    for (const std::size_t place : calls_leading_to(end)) {
      const TracedCall& call = calls_[place];
      if (call.operation == Operation::db_rollback || is_a_release(call)) continue;
      const auto* ended = at<event::CallEnded>(place);
      if (ended == nullptr && at<event::CallFailed>(place)->error != ErrorKind::duplicate_key) {
        if (of_an_own_write != Harm::left_behind) add(Harm::error_swallowed, place);
        return;
      }
      if (!is_about_a_row_or_a_key(call) || (ended != nullptr && ended->found == Found::done))
        continue;
      const Place write = last_write_before(place, call);
      if (!write || !calls_[*write].data.written) continue;
      if (!are_of_one_order(place, *write)) return add(Harm::key_of_another_order, place, write);
      const bool is_kept =
          of_an_own_write == Harm::written_too_early && has_a_rolled_back_charge(*write, place);
      return add(is_kept ? Harm::kept_after_a_rollback : of_an_own_write, *write, place);
    }
  }

  // Whether the delivery that made this write charged in a transaction, which was then rolled back.
  bool has_a_rolled_back_charge(std::size_t write, std::size_t end) const {
    if (scenario_.charge != ChargeKind::database) return false;
    return last_before<event::CallEnded>(end,
                                         [this, write](std::size_t place) {
                                           return calls_[place].operation == Operation::charge &&
                                                  calls_[place].order == calls_[write].order &&
                                                  calls_[place].data.thread ==
                                                      calls_[write].data.thread;
                                         })
        .has_value();
  }

  // The request that has led to this charge, effect or refund, with its idempotency key.
  TracedCall request_behind(std::size_t place) const {
    if (place > 0 && at<event::Stored>(place - 1) != nullptr &&
        !is_about_a_row_or_a_key(calls_[place - 1]) && calls_[place - 1].at == calls_[place].at &&
        calls_[place - 1].host == calls_[place].host)
      return calls_[place - 1];
    TracedCall request = calls_[place];
    request.key.clear();
    return request;
  }

  std::optional<HarmfulCall> compare_the_keys(std::size_t first, std::size_t second) const {
    const Operation operation = calls_[second].operation;
    if (service_of(operation, scenario_.charge) != Service::gateway) return std::nullopt;
    const TracedCall one = request_behind(first);
    const TracedCall other = request_behind(second);
    if (one.key.empty() || other.key.empty()) {
      return HarmfulCall{Harm::no_key, other.key.empty() ? other : one,
                         rollback_of_the_guard(first, second)};
    }
    return HarmfulCall{one.key == other.key ? Harm::key_forgotten : Harm::key_changes, other, one};
  }

  // Whether the call looks for a row or a key, or claims one, and there is none.
  bool finds_nothing(std::size_t place) const {
    const TracedCall& call = calls_[place];
    const auto* ended = at<event::CallEnded>(place);
    if (ended == nullptr || !is_about_a_row_or_a_key(call)) return false;
    return ended->found == (is_a_claim(call) ? Found::done : Found::nothing);
  }

  // The first delivery may have inserted the very row that the second one looks for in vain.
  // Returns the rollback that has removed that row.
  std::optional<TracedCall> rollback_of_the_guard(std::size_t first, std::size_t second) const {
    const std::vector<std::size_t> checks = calls_leading_to(second);
    for (std::size_t end = first + 1; end < second; ++end) {
      const TracedCall& rollback = calls_[end];
      if (rollback.operation != Operation::db_rollback || rollback.host != calls_[first].host ||
          rollback.order != calls_[first].order)
        continue;
      const auto was_undone = [&](std::size_t check) {
        const Place insert = last_before<event::CallEnded>(end, [&](std::size_t place) {
          return calls_[place].operation == Operation::db_insert && finds_nothing(place) &&
                 calls_[place].host == rollback.host &&
                 have_one_target(calls_[place], calls_[check]);
        });
        // Only a write that has been committed is stored.
        return insert && !last_write_before(end, calls_[check]);
      };
      if (std::ranges::any_of(checks, [&](std::size_t check) {
            return check > end && finds_nothing(check) && was_undone(check);
          }))
        return rollback;
    }
    return std::nullopt;
  }

  // Finds out why no check kept the second delivery from doing what the first had done.
  void follow_the_checks(std::size_t first, std::size_t second) {
    const std::vector<std::size_t> of_the_first = calls_leading_to(first);
    for (const std::size_t place : calls_leading_to(second)) {
      const TracedCall& call = calls_[place];
      if (!finds_nothing(place)) continue;
      // A claim's own write comes just before its reply.
      Place write = last_write_before(place, call);
      if (is_a_claim(call) && write && calls_[*write].data.thread == call.data.thread &&
          calls_[*write].data.written && calls_[*write].operation == call.operation &&
          *write > first)
        write = last_write_before(*write, call);
      if (write) {
        follow_a_missing_write(*write, place);
        continue;
      }
      const auto before = std::ranges::find_if(of_the_first, [&](std::size_t earlier) {
        const TracedCall& same = calls_[earlier];
        return same.operation == call.operation && same.line == call.line &&
               same.data.table == call.data.table && same.key != call.key;
      });
      if (before != of_the_first.end()) add(Harm::key_changes, place, *before);
    }
  }

  bool may_lose_data(Service store) const {
    const bool purges = store == Service::redis ? scenario_.redis.maxmemory > 0
                                                : scenario_.database.retention.has_value();
    return purges || std::ranges::any_of(scenario_.script, [store](const Step& step) {
             return step.service == store && (step.action == Action::lose_data ||
                                              info_of(step.action).depends_on_store_history);
           });
  }

  void follow_a_missing_write(std::size_t write, std::size_t check) {
    const TracedCall& written = calls_[write];
    if (calls_[check].operation == Operation::db_replica_select)
      return add(Harm::stale_read, check, write);
    if (written.data.written) {
      const bool has_expired =
          written.data.ttl && written.at + *written.data.ttl <= calls_[check].at;
      if (has_expired) return add(Harm::expired, write, check);
      // Otherwise the check may only have been answered before the write.
      if (may_lose_data(is_in_redis(written) ? Service::redis : Service::database))
        add(Harm::lost_by_its_server, write, check);
      return;
    }
    // To release a lock is harmless, unless a call has failed whose outcome is not known.
    const auto has_failed = [this](std::size_t place) {
      return at<event::CallFailed>(place) != nullptr;
    };
    if (!is_in_redis(written) || std::ranges::any_of(calls_leading_to(write), has_failed))
      add(Harm::deleted, write, check);
  }

  // Returns whether this write replaces another thread's, which its own delivery has not seen.
  bool follow_an_overwrite(std::size_t write) {
    const TracedCall& call = calls_[write];
    const Place lost = last_write_before(write, call);
    if (!lost || call.data.reads_the_row || call.operation == Operation::redis_incr ||
        calls_[*lost].data.thread == call.data.thread)
      return false;
    // Two orders may well work out the same sum. For one order, the same value again does no harm.
    if (call.data.found == call.data.written && are_of_one_order(write, *lost)) return false;
    // A reply may arrive after the other write, and still have the row as it was before.
    const auto has_seen_it = [&](std::size_t place) {
      const auto* read = at<event::CallEnded>(place);
      return read != nullptr && read->found == Found::existing &&
             have_one_target(calls_[place], call) && calls_[place].data.found &&
             calls_[place].data.found == calls_[*lost].data.written;
    };
    if (std::ranges::any_of(calls_leading_to(write), has_seen_it)) return false;
    for (const std::size_t place : calls_leading_to(*lost)) {
      if (have_one_target(calls_[place], call)) break;
      if (is_a_release(calls_[place])) add(Harm::unlocks_too_early, place, write);
    }
    add(Harm::overwrites_unseen, write, lost);
    return true;
  }

  const Scenario& scenario_;
  std::vector<const Trace::Entry*> entries_;
  std::vector<TracedCall> calls_;
};

}  // namespace

CallHistory::CallHistory(const Scenario& scenario, std::optional<PaymentId> order)
    : scenario_(scenario), order_(order) {}

void CallHistory::add(const Trace::Entry& entry) {
  if (!is_kept(entry.event)) return;
  if (order_ && scenario_.workload.size() > most_orders_followed && call_in(entry).order != order_)
    return;
  if (first_.size() < entries_kept_at_each_end) return first_.push_back(entry);
  last_.push_back(entry);
  if (last_.size() > entries_kept_at_each_end) last_.pop_front();
}

std::vector<HarmfulCall> CallHistory::harmful_calls(Violation violation,
                                                    const std::string& subject) const {
  std::vector<const Trace::Entry*> entries;
  entries.reserve(first_.size() + last_.size());
  for (const Trace::Entry& entry : first_) entries.push_back(&entry);
  for (const Trace::Entry& entry : last_) entries.push_back(&entry);
  HarmFinder finder(scenario_, std::move(entries));
  if (violation == Violation::broken_invariant) finder.follow_an_invariant(subject);
  if (!order_) return std::move(finder.found);
  if (violation == Violation::lost_order || violation == Violation::missing_effect)
    finder.follow_a_loss(*order_, subject);
  if (violation == Violation::double_charge || violation == Violation::repeated_effect)
    finder.follow_a_repeat(*order_, subject);
  if (violation == Violation::stall) finder.follow_a_stall(*order_);
  return std::move(finder.found);
}

}  // namespace idemsim::harness
