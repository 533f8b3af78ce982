#include "models/kafka/client/fetcher.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"

namespace idemsim::kafka {

Fetcher::BrokerConnection::BrokerConnection(Fetcher& fetcher, std::size_t broker_index)
    : broker(broker_index),
      link(fetcher.context_.link_to(fetcher.context_.cluster.brokers()[broker]->endpoint())),
      next(fetcher.context_.process, [&fetcher, this] { fetcher.resume(*this); }) {}

Fetcher::Fetcher(ClientContext& context, const Workload& workload)
    : context_(context), workload_(workload) {
  for (std::size_t broker = 0; broker < context.cluster.brokers().size(); ++broker) {
    connections_.push_back(std::make_unique<BrokerConnection>(*this, broker));
  }
}

void Fetcher::assign(std::vector<Partition> partitions) {
  assigned_ = std::move(partitions);
  std::ranges::sort(assigned_);
  std::vector<PartitionState> states;
  states.reserve(assigned_.size());
  for (const Partition partition : assigned_) {
    const PartitionState* kept = find(partition);
    states.push_back(kept != nullptr ? *kept : PartitionState{partition});
  }
  states_ = std::move(states);
  std::erase_if(ready_, [this](Partition partition) { return find(partition) == nullptr; });
  unpositioned_ = unpositioned().size();
}

Partitions Fetcher::unpositioned() const {
  Partitions all;
  for (const PartitionState& state : states_) {
    if (!state.position) all.push_back(state.partition);
  }
  return all;
}

Fetcher::PartitionState* Fetcher::find(Partition partition) {
  const auto found = std::ranges::lower_bound(states_, partition, {}, &PartitionState::partition);
  return found != states_.end() && found->partition == partition ? &*found : nullptr;
}

// Returns the partition's state if the consumer still wants records from `next`. After a seek or a
// rebalance, a reply may be for a position that is out of date.
Fetcher::PartitionState* Fetcher::awaiting(Position next) {
  PartitionState* state = find(next.partition);
  const bool waits =
      state != nullptr && state->position == next.offset && state->buffered_end == next.offset;
  return waits ? state : nullptr;
}

Positions Fetcher::positions() const {
  Positions positions;
  for (const PartitionState& state : states_) {
    if (state.position) positions.push_back({state.partition, *state.position});
  }
  return positions;
}

void Fetcher::seek(Position position) {
  if (find(position.partition) == nullptr) return;
  PartitionState& state = *find(position.partition);
  if (!state.position) --unpositioned_;
  state.position = state.buffered_end = position.offset;
  std::erase(ready_, position.partition);
}

void Fetcher::pause(Partition partition, Time until) {
  if (PartitionState* state = find(partition)) state->paused_until = until;
}

bool Fetcher::reset_position(Partition partition, Offset start, Offset end) {
  const OffsetReset policy = context_.consumer().offset_reset;
  if (policy == OffsetReset::none) {
    context_.trace().emit(event::NoOffset{context_.host(), partition});
    context_.fatal = true;
    return false;
  }
  const Offset offset = policy == OffsetReset::latest ? end : start;
  seek({partition, offset});
  context_.trace().emit(event::Positioned{context_.host(), partition, offset, false});
  return true;
}

Time Fetcher::next_resume() const {
  Time next = sim::never;
  for (const PartitionState& state : states_) {
    if (state.paused_until > context_.now()) next = std::min(next, state.paused_until);
  }
  return next;
}

void Fetcher::note_pauses() const {
  if (!context_.activity().recording()) return;
  for (const PartitionState& state : states_) {
    if (state.paused_until <= context_.now()) continue;
    context_.note_deadline(ClientContext::Deadline::partition_resumes, state.paused_until,
                           state.partition);
  }
}

// FetchCollector finishes one partition's buffered records before it turns to the next. A record
// that cannot be deserialized therefore holds up the consumer's other partitions too.
void Fetcher::take(Positions& records) {
  const auto limit = context_.is_librdkafka() ? 1 : index(context_.consumer().max_poll_records);
  const Log& log = context_.subscription.log();
  const Isolation isolation = context_.consumer().isolation;
  note_pauses();
  bool blocked = false;
  std::erase_if(ready_, [&](Partition partition) {
    PartitionState& state = *find(partition);
    if (blocked || state.paused_until > context_.now()) return false;
    Offset& position = *state.position;
    require(position <= state.buffered_end, "a consumer takes only records that it has fetched");
    for (; position < state.buffered_end && records.size() < limit; position = position + 1) {
      if (log.is_hidden(partition, position, isolation)) continue;
      blocked = deserializer_throws_at({partition, position});
      if (blocked) break;
      records.push_back({partition, position});
    }
    if (blocked && records.empty()) report_poll_failure(state);
    return position == state.buffered_end;
  });
}

bool Fetcher::deserializer_throws_at(Position position) const {
  return context_.client().deserializer_throws &&
         workload_.malformed(
             context_.subscription.log().at(position.partition, position.offset).payment);
}

// The application logs the exception and polls again at once, with the same result. That loop is
// modelled as one poll() that waits, because it too keeps the consumer in its group.
void Fetcher::report_poll_failure(PartitionState& state) {
  const Offset offset = *state.position;
  if (std::exchange(state.reported_failure, offset) == offset) return;
  context_.trace().emit(
      event::PollFailed{.host = context_.host(),
                        .payment = context_.subscription.log().at(state.partition, offset).payment,
                        .partition = state.partition,
                        .offset = offset});
}

bool Fetcher::fetchable(const PartitionState& state, const BrokerConnection& leader) const {
  return state.position == state.buffered_end && state.paused_until <= context_.now() &&
         context_.cluster.leader_of(state.partition) == leader.broker;
}

void Fetcher::send_fetches() {
  for (const auto& leader : connections_) {
    const bool backing_off = leader->next.armed() && leader->next.lane() == sim::Lane::foreground;
    if (leader->requested.empty() && !backing_off) send(*leader);
  }
}

void Fetcher::send(BrokerConnection& leader) {
  leader.next.cancel();
  for (const PartitionState& state : states_) {
    if (fetchable(state, leader)) leader.requested.push_back({state.partition, *state.position});
  }
  if (leader.requested.empty()) return;

  sim::Connection* connection = leader.link.connect();
  if (connection == nullptr) {
    leader.requested.clear();
    return leader.next.arm(leader.link.next_attempt());
  }
  FetchRequest request{
      .topic = context_.subscription.topic(),
      .isolation = context_.consumer().isolation,
      .positions = leader.requested,
      .max_wait = context_.consumer().fetch_max_wait,
      .wanted = [this](Position position) { return awaiting(position) != nullptr; }};
  connection->call<FetchReply>(
      context_.background_call(Operation::fetch),
      [&broker = *context_.cluster.brokers()[leader.broker],
       request = std::move(request)](sim::Responder<FetchReply> respond) mutable {
        broker.fetch(std::move(request), std::move(respond));
      },
      [this, &leader](const sim::Reply<FetchReply>& reply) { receive(leader, reply); });
}

void Fetcher::resume(BrokerConnection& leader) {
  if (!waiting_) return;
  // The timer is armed first, because Cluster::skippable_cycles looks at it.
  leader.next.arm_periodic(context_.now());
  const Duration cycle =
      context_.subscription.idle_round_trip() + context_.consumer().fetch_max_wait;
  const std::int64_t skipped = context_.cluster.skippable_cycles(cycle, cycle);
  if (skipped > 0) {
    leader.next.arm_periodic(context_.now() + cycle * skipped);
  } else {
    send(leader);
  }
}

void Fetcher::receive(BrokerConnection& leader, const sim::Reply<FetchReply>& reply) {
  leader.requested.clear();
  if (error_of(reply) != ErrorCode::none) {
    return leader.next.arm(context_.now() + context_.retry_backoff().after(0));
  }

  bool buffered = false;
  for (const auto& [partition, from, to] : reply.answer.ranges) {
    PartitionState* state = awaiting({partition, from});
    if (state == nullptr) continue;
    state->buffered_end = to;
    ready_.push_back(partition);
    buffered = true;
  }
  for (const auto& [asked, start, end] : reply.answer.out_of_range) {
    if (awaiting(asked) != nullptr) reset_position(asked.partition, start, end);
  }
  if (!waiting_) return;
  if (buffered || context_.fatal) {
    context_.wake();
  } else {
    leader.next.arm_periodic(context_.now());
  }
}

bool Fetcher::has_request_under_way() const {
  return std::ranges::any_of(connections_,
                             [](const auto& each) { return each->link.has_request_under_way(); });
}

bool Fetcher::steady() const {
  const Subscription& topic = context_.subscription;
  return std::ranges::all_of(connections_, [&](const auto& leader) {
    const bool periodic = leader->next.armed() && leader->next.lane() == sim::Lane::background;
    if (leader->requested.empty() && !periodic) return true;
    return leader->link.steady(context_.consumer().fetch_max_wait) &&
           std::ranges::none_of(leader->requested,
                                [&](const Position& asked) {
                                  return asked.offset < topic.readable_end(asked.partition);
                                }) &&
           (!waiting_ || std::ranges::none_of(states_, [&](const PartitionState& state) {
             return fetchable(state, *leader) &&
                    state.position < topic.readable_end(state.partition);
           }));
  });
}

bool Fetcher::read_to_end() const {
  return std::ranges::all_of(states_, [this](const PartitionState& state) {
    return state.position >= context_.subscription.log().end(state.partition);
  });
}

void Fetcher::add_to(sim::StateDigest& digest) const {
  // It follows from the positions.
  digest.leave_out(unpositioned_);

  digest.add(assigned_, ready_, waiting_);
  for (const PartitionState& state : states_) {
    digest.add(state.position, state.buffered_end);
    // The states follow `assigned_`, and a reported failure only shortens the story.
    digest.leave_out(state.partition, state.reported_failure);
    digest.add_wait(state.paused_until);
  }
  for (const auto& leader : connections_) {
    leader->link.add_to(digest);
    // The reply to a fetch counts only if it is for the position that has been added.
    digest.leave_out(leader->broker, leader->next, leader->requested);
  }
}

}  // namespace idemsim::kafka
