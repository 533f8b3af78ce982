#include "models/kafka/consumer.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::kafka {
namespace {

constexpr Duration close_timeout = 30s;

}  // namespace

Consumer::Consumer(ClientContext& context, sim::Thread& thread, CommitPolicy& policy)
    : context_(context),
      settings_(context.consumer()),
      thread_(thread),
      policy_(policy),
      membership_(context),
      fetcher_(context),
      committer_(context, membership_, fetcher_) {
  context.cluster.enrol(*this);
}

void Consumer::begin_as(const ClassicGroup::Member& member) {
  const ClassicGroup& group = context_.cluster.group();
  membership_.begin_as({member.id, group.generation()});
  fetcher_.assign(member.partitions);
  context_.trace().emit(event::Assigned{context_.host(), group.generation(), member.partitions});

  OffsetFetchReply offsets;
  for (const Partition partition : member.partitions) {
    offsets.entries.push_back({partition, group.committed(partition), Offset{0}});
  }
  initial_commit_ = adopt(offsets);
}

template <class Value>
auto Consumer::filler(const Slot<Value>& slot) {
  return [this, slot](Value value) {
    *slot = std::move(value);
    thread_.wake();
  };
}

Task<> Consumer::poll(Positions& records) {
  records.clear();
  membership_.enter_poll();
  const Time until = policy_.next_commit(thread_.now());
  const Time lookup_ends = thread_.now() + context_.cluster.settings().client.poll_timeout;

  while (!woken_) {
    if (!context_.process.running()) {
      co_await thread_.wait(thread_.now());
      continue;
    }
    // poll() first looks for the coordinator. Without one it cannot rejoin, and once its timeout
    // has passed it returns what it has fetched regardless.
    const bool cut_off = membership_.connect() == nullptr;
    if (cut_off && thread_.now() < lookup_ends) {
      co_await thread_.wait(std::min(membership_.next_attempt(), lookup_ends));
      continue;
    }
    if (!cut_off && membership_.rejoin_needed()) {
      co_await rebalance();
      continue;
    }
    if (!cut_off && (fetcher_.lacks_positions() || !initial_commit_.empty())) {
      co_await fetch_positions();
      continue;
    }

    committer_.auto_commit_if_due();
    fetcher_.take(records);
    fetcher_.send_fetches();
    if (!records.empty() || thread_.now() >= until) break;

    set_idle(true);
    const Time reconnect = cut_off ? membership_.next_attempt() : sim::never;
    co_await thread_.wait(std::min(until, std::min(fetcher_.next_resume(), reconnect)));
    set_idle(false);
  }
  membership_.leave_poll();
}

void Consumer::set_idle(bool idle) {
  idle_ = idle;
  fetcher_.keep_fetching(idle);
  committer_.keep_auto_committing(idle);
}

Task<> Consumer::rebalance() {
  if (!fetcher_.assigned().empty()) {
    if (settings_.auto_commit) {
      // It is retried for as long as the rebalance may take. Any other failure is only logged.
      co_await commit_until(fetcher_.positions(), thread_.now() + settings_.time_to_rejoin());
    }
    if (woken_) co_return;
    co_await revoke(membership_.evicted());
  }
  while (!woken_ && membership_.connect() == nullptr) {
    co_await thread_.wait(membership_.next_attempt());
  }
  if (woken_) co_return;

  const auto reply = std::make_shared<std::optional<SyncReply>>();
  membership_.join(filler(reply));
  while (!*reply && !woken_) co_await thread_.wait();
  if (!*reply) co_return;

  SyncReply& synced = **reply;
  if (synced.error == ErrorCode::none) {
    context_.trace().emit(
        event::Assigned{context_.host(), membership_.credentials().generation, synced.partitions});
    fetcher_.assign(std::move(synced.partitions));
    committer_.restart_auto_commit();
  } else if (is_retriable(synced.error)) {
    co_await thread_.sleep(context_.retry_backoff().after(0));
  }
}

Task<> Consumer::revoke(bool lost) {
  context_.trace().emit(event::Revoked{context_.host(), lost, fetcher_.assigned()});
  initial_commit_.clear();
  Positions positions = policy_.on_revoke(thread_.now());
  if (!positions.empty()) co_await commit_sync(std::move(positions));
  fetcher_.assign({});
}

Task<> Consumer::fetch_positions() {
  if (fetcher_.lacks_positions()) {
    const auto reply = std::make_shared<std::optional<OffsetFetchReply>>();
    request_offsets(reply);
    while (!*reply && !woken_) co_await thread_.wait();
    if (!*reply) co_return;
    if ((*reply)->error != ErrorCode::none) {
      co_await thread_.sleep(context_.retry_backoff().after(0));
      co_return;
    }
    initial_commit_ = adopt(**reply);
  }
  Positions positions = std::exchange(initial_commit_, Positions());
  if (!positions.empty()) co_await commit_sync(std::move(positions));
}

// The reply also carries the ends of the log, which the real client asks for with ListOffsets.
void Consumer::request_offsets(const Slot<OffsetFetchReply>& slot) {
  membership_.connect()->call<OffsetFetchReply>(
      context_.call(Operation::offset_fetch, settings_.request_timeout),
      [&cluster = context_.cluster,
       partitions = fetcher_.assigned()](const sim::Responder<OffsetFetchReply>& respond) {
        OffsetFetchReply reply;
        for (const Partition partition : partitions) {
          reply.entries.push_back(
              {partition, cluster.group().committed(partition), cluster.log().end(partition)});
        }
        respond(std::move(reply));
      },
      [this, fill = filler(slot)](sim::Reply<OffsetFetchReply> reply) {
        reply.answer.error = error_of(reply);
        membership_.absorb(reply.answer.error, membership_.credentials());
        fill(std::move(reply.answer));
      });
}

// Returns what Spring's container commits on assignment, so that a restart cannot skip records.
Positions Consumer::adopt(const OffsetFetchReply& reply) {
  const bool latest = settings_.offset_reset == OffsetReset::latest;
  const bool spring = context_.cluster.settings().client.kind == ClientKind::spring;
  Positions uncommitted;
  for (const auto& [partition, committed, end] : reply.entries) {
    const Offset offset = committed.value_or(latest ? end : Offset{0});
    fetcher_.seek({partition, offset});
    context_.trace().emit(
        event::Positioned{context_.host(), partition, offset, committed.has_value()});
    if (!committed && latest && spring && !settings_.auto_commit) {
      uncommitted.push_back({partition, offset});
    }
  }
  return uncommitted;
}

Task<CommitError> Consumer::commit_sync(Positions positions) {
  return commit_until(std::move(positions), thread_.now() + settings_.api_timeout);
}

Task<CommitError> Consumer::commit_until(Positions positions, Time deadline) {
  if (positions.empty()) co_return CommitError::none;
  CommitError error = CommitError::timeout;
  for (int failures = 0; thread_.now() < deadline;) {
    if (membership_.connect() == nullptr) {
      co_await thread_.wait(std::min(membership_.next_attempt(), deadline));
      continue;
    }
    const auto reply = std::make_shared<std::optional<CommitError>>();
    committer_.send(positions, filler(reply));
    while (!*reply && thread_.now() < deadline) co_await thread_.wait(deadline);
    if (!*reply) break;
    if (**reply != CommitError::retriable) {
      error = **reply;
      break;
    }
    const Duration backoff =
        context_.jittered(context_.retry_backoff().after(failures++), Operation::offset_commit);
    co_await thread_.sleep(std::min(backoff, deadline - thread_.now()));
  }
  if (error != CommitError::none) {
    context_.trace().emit(event::CommitFailed{context_.host(), error, std::move(positions)});
  }
  co_return error;
}

Task<> Consumer::unsubscribe() {
  membership_.stop_heartbeats();
  const Time deadline = thread_.now() + close_timeout;
  if (!fetcher_.assigned().empty()) co_await revoke(membership_.evicted());

  const auto left = std::make_shared<std::optional<Done>>();
  const auto fill = filler(left);
  const std::function<void()> done = [fill] { fill(Done{}); };
  membership_.leave(done);
  while (!*left && thread_.now() < deadline) co_await thread_.wait(deadline);
}

Task<> Consumer::close() {
  const Time deadline = thread_.now() + close_timeout;
  if (settings_.auto_commit) co_await commit_until(fetcher_.positions(), deadline);
  membership_.stop_heartbeats();
  while (committer_.async_pending() && thread_.now() < deadline) co_await thread_.wait(deadline);
  co_await unsubscribe();
}

bool Consumer::steady() const {
  if (context_.process.paused()) {
    return !membership_.link().awaits_server() && !fetcher_.awaits_server();
  }
  return (membership_.heartbeats_steadily() || membership_.heartbeat_idle()) && fetcher_.steady() &&
         committer_.steady();
}

bool Consumer::keeps_session() const {
  return context_.process.running() && membership_.heartbeats_steadily();
}

bool Consumer::settled() const {
  return idle_ && !membership_.rejoin_needed() &&
         context_.cluster.group().current_member(membership_.credentials()) != nullptr &&
         fetcher_.read_to_end() && committer_.up_to_date();
}

}  // namespace idemsim::kafka
