#include "models/kafka/client/consumer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "models/kafka/common/digests.hpp"

namespace idemsim::kafka {
namespace {

// The Java client's close() waits no longer than one request may take.
Duration close_timeout(const ClientContext& context) {
  return context.is_librdkafka() ? 30s
                                 : std::min<Duration>(30s, context.consumer().request_timeout);
}

Partitions without(const Partitions& all, const Partitions& some) {
  Partitions rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

}  // namespace

Consumer::Consumer(ClientContext& context, const Workload& workload, sim::Thread& thread,
                   sim::Thread* background, RevokeListener on_revoke)
    : context_(context),
      settings_(context.consumer()),
      thread_(thread),
      has_background_(background != nullptr),
      on_revoke_(std::move(on_revoke)),
      membership_(settings_.protocol == GroupProtocol::classic ? Membership::classic(context)
                                                               : Membership::kip_848(context)),
      fetcher_(context, workload),
      committer_(context, *membership_, fetcher_) {
  context.subscription.add_participant(*this);
  if (background != nullptr) background->start(update_assignment_in_background(*background), [] {});
}

void Consumer::start_as_member(const Group::MemberAssignment& assignment) {
  membership_->start_as_member(assignment);
  joined_as_ = assignment.credentials;
  fetcher_.assign(assignment.partitions);
  context_.trace().emit(
      event::Assigned{context_.host(), assignment.credentials.generation, assignment.partitions});

  OffsetFetchReply offsets;
  for (const Partition partition : assignment.partitions) {
    offsets.entries.push_back(
        {partition, context_.subscription.group().committed(partition), Offset{0}, Offset{0}});
  }
  initial_commit_ = apply_fetched_offsets(offsets);
}

template <class Value>
auto Consumer::callback_for(const Slot<Value>& slot) {
  return [this, slot](Value value) {
    *slot = std::move(value);
    context_.wake();
  };
}

Task<> Consumer::poll(Positions& records, Time until) {
  records.clear();
  membership_->enter_poll();
  lookup_ends_ = thread_.now() + context_.client().poll_timeout;

  while (!woken() && !std::exchange(poll_must_end_, false)) {
    if (!context_.process.running()) {
      co_await thread_.wait(thread_.now());
      continue;
    }
    // Java's poll() first looks for the coordinator, because it cannot rejoin without one. Once the
    // poll timeout has passed, it returns the records that it has fetched anyway.
    const bool disconnected = !has_background_ && membership_->connect() == nullptr;
    if (disconnected && thread_.now() < lookup_ends_ && !context_.is_librdkafka()) {
      co_await thread_.wait(std::min(membership_->next_attempt(), lookup_ends_));
      continue;
    }
    const bool knows_of_loss =
        context_.is_librdkafka() && membership_->evicted() && !fetcher_.assigned().empty();
    if (!has_background_ && (!disconnected || knows_of_loss) && assignment_needs_update()) {
      co_await update_assignment(thread_);
      continue;
    }

    committer_.auto_commit_if_due();
    if (!all_paused_) {
      // librdkafka pauses its partitions while its background thread is revoking them.
      if (!updating_in_background_) fetcher_.take(records);
      fetcher_.send_fetches();
    }
    if (!records.empty() || thread_.now() >= until) break;

    set_idle(true);
    const Time reconnect = disconnected ? membership_->next_attempt() : sim::never;
    co_await thread_.wait(std::min(until, std::min(fetcher_.next_resume(), reconnect)));
    set_idle(false);
  }
  if (context_.is_librdkafka() && settings_.auto_offset_store) {
    for (const Position& record : records) committer_.store({record.partition, record.offset + 1});
  }
  membership_->leave_poll();
}

void Consumer::set_idle(bool idle) {
  idle_ = idle;
  fetcher_.keep_fetching(idle && !all_paused_);
  committer_.keep_auto_committing(idle);
}

void Consumer::store(Position next) {
  if (context_.is_librdkafka() && !settings_.auto_offset_store) committer_.store(next);
}

// The classic consumer updates it only when a join completes, and KIP-848's with each new epoch.
Credentials Consumer::group_metadata() const {
  const Credentials present = membership_->credentials();
  const bool follows_the_epoch =
      settings_.protocol == GroupProtocol::consumer && present.generation != Generation::none;
  return follows_the_epoch ? present : joined_as_;
}

bool Consumer::between_records() {
  if (context_.client().heartbeats == Heartbeats::background) return false;
  membership_->run_deferred_work();
  return membership_->has_work();
}

bool Consumer::assignment_needs_update() const {
  return membership_->has_work() || (fetcher_.lacks_positions() && !membership_->join_pending()) ||
         !initial_commit_.empty();
}

Task<> Consumer::update_assignment(sim::Thread& thread) {
  if (membership_->has_outcome()) return complete_join(thread);
  return membership_->has_work() ? rejoin(thread) : fetch_positions(thread);
}

Task<> Consumer::update_assignment_in_background(sim::Thread& thread) {
  while (!woken()) {
    const bool lost = membership_->evicted() && !fetcher_.assigned().empty();
    if (!context_.process.running()) {
      co_await thread.wait(thread.now());
    } else if (!assignment_needs_update()) {
      co_await thread.wait();
    } else if (!lost && membership_->connect() == nullptr) {
      co_await thread.wait(membership_->next_attempt());
    } else {
      updating_in_background_ = true;
      co_await update_assignment(thread);
      updating_in_background_ = false;
      context_.wake();
    }
  }
}

Task<> Consumer::rejoin(sim::Thread& thread) {
  if (!fetcher_.assigned().empty()) {
    // librdkafka auto-commits when it unassigns partitions, and Java does so before every join. A
    // retriable failure is retried until the rebalance timeout. Any other failure is only logged.
    if (settings_.auto_commit && (!context_.is_librdkafka() || settings_.eager())) {
      co_await commit_until(thread, committer_.offsets_before_giving_up(fetcher_.assigned()),
                            thread.now() + settings_.time_to_rejoin());
    }
    if (woken()) co_return;
    if (settings_.eager() || membership_->evicted())
      co_await revoke(fetcher_.assigned(), membership_->evicted());
    while (fetcher_.assigned().empty() && membership_->has_a_commit_under_way() && !woken())
      co_await thread.wait();
  }
  while (!woken() && membership_->connect() == nullptr)
    co_await thread.wait(membership_->next_attempt());
  if (woken() || (membership_->evicted() && !fetcher_.assigned().empty())) co_return;

  // A member that keeps its partitions goes on returning their records while the join is pending.
  membership_->join(fetcher_.assigned());
  while (settings_.eager() && membership_->join_pending() && !membership_->has_outcome() &&
         !woken()) {
    co_await thread.wait();
  }
  if (membership_->has_outcome()) co_await complete_join(thread);
}

Task<> Consumer::complete_join(sim::Thread& thread) {
  SyncReply outcome = membership_->take_outcome();
  if (outcome.error != ErrorCode::none) {
    if (is_retriable(outcome.error)) co_await thread.sleep(context_.retry_backoff().after(0));
    co_return;
  }

  Partitions leaving = without(fetcher_.assigned(), outcome.partitions);
  const bool revokes_some = !leaving.empty();
  if (revokes_some) {
    // Java's classic consumer made its auto-commit before the join, and makes none here.
    if (settings_.auto_commit &&
        (context_.is_librdkafka() || settings_.protocol == GroupProtocol::consumer)) {
      co_await commit_until(thread, committer_.offsets_before_giving_up(leaving),
                            thread.now() + settings_.time_to_rejoin());
    }
    co_await revoke(std::move(leaving), false);
    while (membership_->has_a_commit_under_way() && !woken()) co_await thread.wait();
    if (membership_->evicted()) co_return;
  }
  context_.trace().emit(
      event::Assigned{context_.host(), membership_->credentials().generation, outcome.partitions});
  joined_as_ = membership_->credentials();
  fetcher_.assign(std::move(outcome.partitions));
  committer_.restart_auto_commit();
  membership_->on_assignment_applied(fetcher_.assigned(), revokes_some);
}

Task<> Consumer::revoke(Partitions partitions, bool lost) {
  context_.trace().emit(event::Revoked{context_.host(), lost, partitions});
  initial_commit_.clear();
  co_await on_revoke_(partitions);
  committer_.forget(partitions);
  fetcher_.assign(without(fetcher_.assigned(), partitions));
}

Task<> Consumer::fetch_positions(sim::Thread& thread) {
  if (fetcher_.lacks_positions()) {
    const auto reply = std::make_shared<std::optional<OffsetFetchReply>>();
    request_offsets(reply);
    while (!*reply && !woken()) co_await thread.wait();
    if (!*reply) co_return;
    if ((*reply)->error != ErrorCode::none) {
      co_await thread.sleep(context_.retry_backoff().after(0));
      co_return;
    }
    initial_commit_ = apply_fetched_offsets(**reply);
  }
  Positions positions = std::exchange(initial_commit_, Positions());
  if (!positions.empty()) co_await commit_sync(std::move(positions));
}

// The reply also carries the ends of the log, which the real client asks for with ListOffsets.
void Consumer::request_offsets(const Slot<OffsetFetchReply>& slot) {
  membership_->connect()->call<OffsetFetchReply>(
      context_.call(Operation::offset_fetch, settings_.request_timeout),
      [&subscription = context_.subscription,
       partitions = fetcher_.unpositioned()](const sim::Responder<OffsetFetchReply>& respond) {
        if (subscription.cluster.transactions().has_pending_offsets(subscription.group(),
                                                                    partitions))
          return respond({ErrorCode::unstable_offset_commit});
        OffsetFetchReply reply;
        for (const Partition partition : partitions) {
          reply.entries.push_back({partition, subscription.group().committed(partition),
                                   subscription.log_start(partition),
                                   subscription.readable_end(partition)});
        }
        respond(std::move(reply));
      },
      [this, fill = callback_for(slot)](sim::Reply<OffsetFetchReply> reply) {
        reply.answer.error = error_of(reply);
        membership_->handle_error(reply.answer.error, membership_->credentials());
        fill(std::move(reply.answer));
      });
}

// Seeks to the fetched offsets. Returns the positions that Spring's container commits on assignment
// so that a restart cannot skip records.
Positions Consumer::apply_fetched_offsets(const OffsetFetchReply& reply) {
  const bool commits = settings_.offset_reset == OffsetReset::latest &&
                       context_.client().kind == ClientKind::spring && !settings_.auto_commit;
  Positions uncommitted;
  for (const auto& [partition, committed, start, end] : reply.entries) {
    if (committed) {
      fetcher_.seek({partition, *committed});
      context_.trace().emit(event::Positioned{context_.host(), partition, *committed, true});
    } else if (fetcher_.reset_position(partition, start, end) && commits) {
      uncommitted.push_back({partition, end});
    }
  }
  return uncommitted;
}

// librdkafka's commit has no time limit of its own.
Task<CommitError> Consumer::commit_sync(Positions positions) {
  const Time deadline =
      context_.is_librdkafka() ? sim::never : thread_.now() + settings_.api_timeout;
  return commit_until(thread_, std::move(positions), deadline);
}

Task<CommitError> Consumer::commit_until(sim::Thread& thread, Positions positions, Time deadline) {
  if (positions.empty()) co_return CommitError::none;
  CommitError error = CommitError::timeout;
  CommitInProgress commit{&positions, deadline};
  ++committing_;
  latest_commit_ = &commit;
  while (thread.now() < deadline) {
    if (deadline != sim::never) context_.note_deadline(ClientContext::Deadline::commit, deadline);
    if (!context_.is_librdkafka() && membership_->connect() == nullptr) {
      co_await thread.wait(std::min(membership_->next_attempt(), deadline));
      continue;
    }
    const auto reply = std::make_shared<std::optional<CommitError>>();
    committer_.send(positions, callback_for(reply));
    while (!*reply && thread.now() < deadline) co_await thread.wait(deadline);
    if (!*reply) break;
    if (**reply != CommitError::retriable) {
      error = **reply;
      break;
    }
    const Duration backoff = context_.jittered(context_.retry_backoff().after(commit.failures++),
                                               Operation::offset_commit);
    co_await thread.sleep(std::min(backoff, deadline - thread.now()));
  }
  --committing_;
  latest_commit_ = nullptr;
  if (error != CommitError::none) {
    context_.trace().emit(event::CommitFailed{context_.host(), error, std::move(positions)});
  }
  co_return error;
}

Task<> Consumer::unsubscribe() {
  membership_->stop_heartbeats();
  const Time deadline = thread_.now() + close_timeout(context_);
  if (!fetcher_.assigned().empty()) co_await revoke(fetcher_.assigned(), membership_->evicted());

  const auto left = std::make_shared<std::optional<Done>>();
  const auto fill = callback_for(left);
  const std::function<void()> done = [fill] { fill(Done{}); };
  membership_->leave(done);
  while (!*left && thread_.now() < deadline) co_await thread_.wait(deadline);
}

Task<> Consumer::close() {
  const Time deadline = thread_.now() + close_timeout(context_);
  if (updating_in_background_) context_.wake();
  while (updating_in_background_ && thread_.now() < deadline) co_await thread_.wait(deadline);
  if (settings_.auto_commit)
    co_await commit_until(thread_, committer_.offsets_before_giving_up(fetcher_.assigned()),
                          deadline);
  membership_->stop_heartbeats();
  while (committer_.async_pending() && thread_.now() < deadline) co_await thread_.wait(deadline);
  co_await unsubscribe();
}

bool Consumer::steady() const {
  if (context_.process.paused())
    return !membership_->link().has_request_under_way() && !fetcher_.has_request_under_way();
  return (membership_->heartbeats_steadily() || membership_->heartbeat_idle()) &&
         fetcher_.steady() && committer_.steady();
}

bool Consumer::keeps_session() const {
  return context_.process.running() && membership_->heartbeats_steadily();
}

bool Consumer::settled() const {
  if (!idle_ || busy_ || all_paused_ || membership_->has_work() || membership_->join_pending() ||
      !context_.subscription.group().session_end(membership_->credentials()) ||
      !fetcher_.read_to_end() || !committer_.up_to_date()) {
    return false;
  }
  // Under KIP-848, a member can gain a partition without a new epoch, and the reply that says so
  // can be lost. The two assignments must therefore be compared.
  return std::ranges::any_of(context_.subscription.group().member_assignments(),
                             [this](const Group::MemberAssignment& assignment) {
                               return assignment.credentials == membership_->credentials() &&
                                      assignment.partitions == fetcher_.assigned();
                             });
}

void Consumer::add_to(sim::StateDigest& digest, bool commits) const {
  // The last two are read through `woken()` and `group_metadata()`.
  digest.leave_out(on_revoke_, woken_, joined_as_);

  if (committing_ != (commits ? 1 : 0) || (commits && latest_commit_ == nullptr) || woken())
    return digest.refuse();
  if (commits) {
    add_positions(digest, *latest_commit_->positions);
    digest.add_wait(latest_commit_->deadline);
    digest.add(context_.retry_backoff().after(latest_commit_->failures).count());
  } else {
    digest.add_periodic_wait(lookup_ends_);
  }
  digest.add(idle_, all_paused_, busy_, poll_must_end_, updating_in_background_);
  add_positions(digest, initial_commit_);
  if (context_.subscription.settings().producer.transactional)
    digest.add(group_metadata() == membership_->credentials());
  membership_->add_to(digest);
  fetcher_.add_to(digest);
  committer_.add_to(digest);
}

}  // namespace idemsim::kafka
