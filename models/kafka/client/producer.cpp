#include "models/kafka/client/producer.hpp"

#include <algorithm>
#include <iterator>

namespace idemsim::kafka {
namespace {

constexpr Duration default_linger = 5ms;

// No consumer sees a record before the in-sync replicas have it, so the model appends it only then.
void append(Cluster& cluster, Broker& broker, const ProduceRequest& request,
            const sim::Responder<Status>& respond) {
  sim::Process& process = broker.endpoint().process();
  if (const Duration wait = cluster.wait_for_replicas(); wait > 0s) {
    return process.after(wait, [&cluster, &broker, request, respond] {
      if (respond.call().awaits_answer()) append(cluster, broker, request, respond);
    });
  }
  const ErrorCode error = broker.produce(request);
  const Duration delay = cluster.settings().replication_delay;
  if (delay == 0s || error != ErrorCode::none) return respond({error});
  process.after(delay, [respond] { respond({}); });
}

void append_for_the_leaders_ack(Cluster& cluster, Broker& broker, const ProduceRequest& request,
                                const sim::Responder<Status>& respond) {
  if (cluster.brokers().size() == 1 || broker.endpoint().read_only())
    return respond({broker.produce(request)});
  cluster.append_before_replication(broker, request);
  respond({});
}

}  // namespace

Producer::Sender::Sender(Producer& producer, Broker& target)
    : broker(target),
      link(producer.context_.link_to(target.endpoint())),
      retry(producer.context_.process, [&producer, this] { producer.flush(*this); }) {}

Producer::Producer(ClientContext& context, Operation operation)
    : context_(context),
      settings_(context.subscription.settings().producer),
      operation_(operation),
      id_(context.cluster.new_producer_id()) {}

void Producer::send(AddressedEntry record, Callback done) { enqueue(record, std::move(done), 0s); }

void Producer::send_after_linger(AddressedEntry record, Callback done) {
  ++unawaited_;
  const auto count_down = [this, done = std::move(done)](ErrorCode error) {
    if (done) done(error);
    if (--unawaited_ == 0 && waiter_ != nullptr) waiter_->wake();
  };
  enqueue(record, count_down, default_linger);
}

Task<> Producer::wait_for_records(sim::Thread& thread, Time until) {
  waiter_ = &thread;
  while (unawaited_ > 0 && thread.now() < until) co_await thread.wait(until);
  waiter_ = nullptr;
}

void Producer::enqueue(AddressedEntry record, Callback done, Duration linger) {
  const Cluster& cluster = context_.cluster;
  const std::size_t leader = cluster.leader_of(record.partition);
  senders_.resize(cluster.brokers().size());
  auto& sender = senders_[leader];
  if (!sender) sender = std::make_unique<Sender>(*this, *cluster.brokers()[leader]);

  sender->waiting.push_back({record, context_.now() + settings_.delivery_timeout, std::move(done)});
  // The batch is sent from a separate event, so that all records of one instant share it.
  if (!sender->in_flight && !sender->retry.armed()) sender->retry.arm(context_.now() + linger);
}

void Producer::flush(Sender& sender) {
  const Time now = context_.now();
  if (!sender.batch.empty() && sender.batch.front().expires <= now)
    finish_batch(sender, ErrorCode::request_timed_out);
  for (; !sender.waiting.empty() && sender.waiting.front().expires <= now;
       sender.waiting.pop_front()) {
    finish(sender.waiting.front(), ErrorCode::request_timed_out);
  }
  if (sender.batch.empty() && sender.waiting.empty()) return;

  if (sim::Connection* connection = sender.link.connect()) {
    transmit(sender, *connection);
  } else {
    const Outgoing& oldest = sender.batch.empty() ? sender.waiting.front() : sender.batch.front();
    sender.retry.arm(std::min(sender.link.next_attempt(), oldest.expires));
  }
}

void Producer::transmit(Sender& sender, sim::Connection& connection) {
  if (sender.batch.empty()) {
    std::ranges::move(sender.waiting, std::back_inserter(sender.batch));
    sender.waiting.clear();
    ++sender.sequence;
  }

  const Duration left = sender.batch.front().expires - context_.now();
  sim::CallOptions options = context_.call(operation_, std::min(settings_.request_timeout, left));
  ProduceRequest request{.from = context_.host(),
                         .producer = settings_.idempotent ? std::optional(id_) : std::nullopt,
                         .sequence = sender.sequence,
                         .transaction = transaction_};
  const bool watched = is_watched(context_.cluster.environment(), operation_);
  for (const Outgoing& outgoing : sender.batch) {
    request.records.push_back(outgoing.record);
    if (watched) {
      options.site.subjects.push_back(static_cast<std::uint32_t>(outgoing.record.entry.payment));
    }
  }

  sender.in_flight = true;
  connection.call<Status>(
      std::move(options),
      [&cluster = context_.cluster, &broker = sender.broker, request = std::move(request),
       serve = settings_.waits_for_replicas ? append : append_for_the_leaders_ack](
          const sim::Responder<Status>& respond) { serve(cluster, broker, request, respond); },
      [this, &sender](const sim::Reply<Status>& reply) { receive(sender, error_of(reply)); });
}

void Producer::receive(Sender& sender, ErrorCode error) {
  sender.in_flight = false;
  // Each failure counts towards the limits on retries and on the time for delivery.
  context_.activity().note_change();
  if (is_retriable(error) && sender.failures < settings_.retries) {
    const sim::Backoff backoff{settings_.retry_backoff, settings_.retry_backoff_max};
    const Duration wait = context_.jittered(backoff.after(sender.failures++), operation_);
    const Time expires = std::max(context_.now(), sender.batch.front().expires);
    return sender.retry.arm(std::min(context_.now() + wait, expires));
  }
  finish_batch(sender, error);
  flush(sender);
}

void Producer::finish_batch(Sender& sender, ErrorCode error) {
  for (Outgoing& outgoing : sender.batch) finish(outgoing, error);
  sender.batch.clear();
  sender.failures = 0;
}

void Producer::finish(Outgoing& outgoing, ErrorCode error) {
  if (error != ErrorCode::none) {
    context_.trace().emit(event::SendAbandoned{context_.host(), outgoing.record.entry.payment});
  }
  // The callback runs in a separate event, because it may send another record.
  if (outgoing.done) {
    context_.process.after({}, [done = std::move(outgoing.done), error] { done(error); });
  }
}

void Producer::add_to(sim::StateDigest& digest) const {
  // These are fixed for a run, or are about records that are being sent.
  digest.leave_out(operation_, id_, transaction_, waiter_);

  if (unawaited_ > 0) digest.refuse();
  for (const auto& sender : senders_) {
    if (!sender) continue;
    if (!sender->batch.empty() || !sender->waiting.empty()) digest.refuse();
    // With nothing to send, these can at most put the next send off by one wait to reconnect.
    digest.leave_out(sender->link, sender->retry, sender->sequence, sender->failures,
                     sender->in_flight);
  }
}

}  // namespace idemsim::kafka
