#include "models/kafka/client/fetcher.hpp"

#include <algorithm>

namespace idemsim::kafka {

Fetcher::Source::Source(Fetcher& fetcher, std::size_t broker_index)
    : broker(broker_index),
      link(fetcher.context_.link_to(fetcher.context_.cluster.brokers()[broker]->endpoint())),
      next(fetcher.context_.process, [&fetcher, this] { fetcher.resume(*this); }) {}

Fetcher::Fetcher(ClientContext& context) : context_(context) {
  for (std::size_t broker = 0; broker < context.cluster.brokers().size(); ++broker) {
    sources_.push_back(std::make_unique<Source>(*this, broker));
  }
}

void Fetcher::assign(std::vector<Partition> partitions) {
  assigned_ = std::move(partitions);
  std::ranges::sort(assigned_);
  std::vector<Cursor> cursors;
  cursors.reserve(assigned_.size());
  for (const Partition partition : assigned_) {
    const Cursor* kept = find(partition);
    cursors.push_back(kept != nullptr ? *kept : Cursor{partition});
  }
  cursors_ = std::move(cursors);
  std::erase_if(ready_, [this](Partition partition) { return find(partition) == nullptr; });
  unpositioned_ = unpositioned().size();
}

Partitions Fetcher::unpositioned() const {
  Partitions all;
  for (const Cursor& cursor : cursors_) {
    if (!cursor.position) all.push_back(cursor.partition);
  }
  return all;
}

Fetcher::Cursor* Fetcher::find(Partition partition) {
  const auto found = std::ranges::lower_bound(cursors_, partition, {}, &Cursor::partition);
  return found != cursors_.end() && found->partition == partition ? &*found : nullptr;
}

// Returns the partition's state if the consumer still wants records from `next`. After a seek or a
// rebalance, a reply may be for a position that is out of date.
Fetcher::Cursor* Fetcher::awaiting(Position next) {
  Cursor* cursor = find(next.partition);
  const bool waits =
      cursor != nullptr && cursor->position == next.offset && cursor->buffered_end == next.offset;
  return waits ? cursor : nullptr;
}

Positions Fetcher::positions() const {
  Positions positions;
  for (const Cursor& cursor : cursors_) {
    if (cursor.position) positions.push_back({cursor.partition, *cursor.position});
  }
  return positions;
}

void Fetcher::seek(Position position) {
  if (find(position.partition) == nullptr) return;
  Cursor& cursor = *find(position.partition);
  if (!cursor.position) --unpositioned_;
  cursor.position = cursor.buffered_end = position.offset;
  std::erase(ready_, position.partition);
}

void Fetcher::pause(Partition partition, Time until) {
  if (Cursor* cursor = find(partition)) cursor->paused_until = until;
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
  for (const Cursor& cursor : cursors_) {
    if (cursor.paused_until > context_.now()) next = std::min(next, cursor.paused_until);
  }
  return next;
}

void Fetcher::take(Positions& records) {
  const auto limit = context_.is_librdkafka() ? 1 : index(context_.consumer().max_poll_records);
  std::erase_if(ready_, [&](Partition partition) {
    Cursor& cursor = *find(partition);
    if (cursor.paused_until > context_.now()) return false;
    Offset& position = *cursor.position;
    for (; position < cursor.buffered_end && records.size() < limit; position = position + 1) {
      records.push_back({partition, position});
    }
    return position == cursor.buffered_end;
  });
}

bool Fetcher::fetchable(const Cursor& cursor, const Source& source) const {
  return cursor.position == cursor.buffered_end && cursor.paused_until <= context_.now() &&
         context_.cluster.leader_of(cursor.partition) == source.broker;
}

void Fetcher::send_fetches() {
  for (const auto& source : sources_) {
    const bool backing_off = source->next.armed() && source->next.lane() == sim::Lane::foreground;
    if (source->requested.empty() && !backing_off) send(*source);
  }
}

void Fetcher::send(Source& source) {
  source.next.cancel();
  for (const Cursor& cursor : cursors_) {
    if (fetchable(cursor, source)) source.requested.push_back({cursor.partition, *cursor.position});
  }
  if (source.requested.empty()) return;

  sim::Connection* connection = source.link.connect();
  if (connection == nullptr) {
    source.requested.clear();
    return source.next.arm(source.link.next_attempt());
  }
  FetchRequest request{source.requested, context_.consumer().fetch_max_wait,
                       [this](Position position) { return awaiting(position) != nullptr; }};
  connection->call<FetchReply>(
      context_.background_call(Operation::fetch),
      [&broker = *context_.cluster.brokers()[source.broker],
       request = std::move(request)](sim::Responder<FetchReply> respond) mutable {
        broker.fetch(std::move(request), std::move(respond));
      },
      [this, &source](const sim::Reply<FetchReply>& reply) { receive(source, reply); });
}

void Fetcher::resume(Source& source) {
  if (!waiting_) return;
  // The timer is armed first, because Cluster::skippable_cycles looks at it.
  source.next.arm_periodic(context_.now());
  const Duration cycle = context_.cluster.idle_round_trip() + context_.consumer().fetch_max_wait;
  const std::int64_t skipped = context_.cluster.skippable_cycles(cycle, cycle);
  if (skipped > 0) {
    source.next.arm_periodic(context_.now() + cycle * skipped);
  } else {
    send(source);
  }
}

void Fetcher::receive(Source& source, const sim::Reply<FetchReply>& reply) {
  source.requested.clear();
  if (error_of(reply) != ErrorCode::none) {
    return source.next.arm(context_.now() + context_.retry_backoff().after(0));
  }

  bool buffered = false;
  for (const auto& [partition, from, to] : reply.answer.ranges) {
    Cursor* cursor = awaiting({partition, from});
    if (cursor == nullptr) continue;
    cursor->buffered_end = to;
    ready_.push_back(partition);
    buffered = true;
  }
  for (const auto& [asked, start, end] : reply.answer.gaps) {
    if (awaiting(asked) != nullptr) reset_position(asked.partition, start, end);
  }
  if (!waiting_) return;
  if (buffered || context_.fatal) {
    context_.wake();
  } else {
    source.next.arm_periodic(context_.now());
  }
}

bool Fetcher::awaits_server() const {
  return std::ranges::any_of(sources_, [](const auto& each) { return each->link.awaits_server(); });
}

bool Fetcher::steady() const {
  const Log& log = context_.cluster.log();
  return std::ranges::all_of(sources_, [&](const auto& source) {
    const bool periodic = source->next.armed() && source->next.lane() == sim::Lane::background;
    if (source->requested.empty() && !periodic) return true;
    return source->link.steady(context_.consumer().fetch_max_wait) &&
           std::ranges::none_of(
               source->requested,
               [&](const Position& asked) { return asked.offset < log.end(asked.partition); }) &&
           (!waiting_ || std::ranges::none_of(cursors_, [&](const Cursor& cursor) {
             return fetchable(cursor, *source) && cursor.position < log.end(cursor.partition);
           }));
  });
}

bool Fetcher::read_to_end() const {
  return std::ranges::all_of(cursors_, [this](const Cursor& cursor) {
    return cursor.position >= context_.cluster.log().end(cursor.partition);
  });
}

}  // namespace idemsim::kafka
