#include "sim/call.hpp"

#include "base/require.hpp"
#include "sim/connection.hpp"
#include "sim/hash.hpp"

namespace idemsim::sim {
namespace {

// Roughly how long Linux retransmits before it gives up on a connection (tcp_retries2).
constexpr Duration tcp_retransmission_timeout = std::chrono::minutes(15);

}  // namespace

Call::Call(Connection& connection, CallOptions options)
    : connection_(&connection),
      options_(std::move(options)),
      step_timer_(connection.client_, [this] { advance(); }),
      timeout_timer_(connection.client_, [this] { give_up(); }) {}

Call::~Call() = default;

bool Call::awaited() const {
  return !caller_notified_ && !connection_->closed_ && connection_->client_.alive();
}

void Call::advance() {
  const CallPtr keep_alive(this);
  Connection& connection = *connection_;
  Process& client = connection.client_;
  const Time isolation_ends = connection.server_.isolated_until(client.host());

  if (state_ == State::queued && client.running()) {
    state_ = State::ready_to_send;
    intercept(Phase::before);
    if (interference_.hold > Duration::zero() && state_ == State::ready_to_send && client.alive())
      return step_timer_.arm(client, client.now() + interference_.hold, Lane::foreground);
  }
  switch (state_) {
    case State::queued:
    case State::ready_to_send:
      if (client.running()) {
        send();
      } else {
        step_timer_.arm(client, client.now(), options_.lane);
        // The process has stopped between starting the call's timer and writing its request.
        if (state_ == State::ready_to_send && client.timeouts_win()) start_timeout();
      }
      break;
    case State::outbound:
    case State::inbound:
      if (client.now() < isolation_ends) {
        options_.lane = Lane::foreground;
        step_timer_.arm(isolation_ends);
        break;
      }
      if (state_ == State::inbound && client.timeouts_win() && timeout_timer_.armed() &&
          timeout_timer_.due() <= client.now()) {
        // This puts the reply behind the timeout, which is due at the same instant.
        step_timer_.arm(client.now(), options_.lane);
        break;
      }
      state_ = state_ == State::outbound ? State::arrived : State::returned;
      [[fallthrough]];
    case State::arrived:
    case State::returned:
      connection.process_if_first(*this);
      break;
    default:
      require(false, "a call moves only while it is under way");
  }
}

void Call::intercept(Phase phase) {
  CallInterceptor& faults = connection_->server_.network().faults;
  interference_ = {};
  if (!faults.watches(options_.site.operation)) return;
  interference_ = faults.intercept(phase, options_.site, connection_->client_);
  if (interference_.drop) connection_->drops_packets_ = true;
  if (interference_.drop || interference_.reset || interference_.error ||
      interference_.delay > Duration::zero()) {
    options_.lane = Lane::foreground;
  }
  if (interference_.error) {
    failure_ = phase == Phase::before ? Failure::failed_before : Failure::failed_after;
    error_ = *interference_.error;
  }
  if (interference_.reset) {
    failure_ = Failure::disconnected;
    connection_->reset();
  }
}

void Call::start_timeout() {
  if (!options_.timeout || timeout_failure_ == Failure::timed_out) return;
  give_up_at(connection_->client_.now() + *options_.timeout, Failure::timed_out);
}

void Call::send() {
  const Server& server = connection_->server_;
  start_timeout();

  const Duration latency = options_.lane == Lane::background
                               ? server.latency().typical()
                               : server.latency().draw(server.network().random, options_.key);
  one_way_ = server.one_way(latency);
  work_time_ = server.work_time(latency);
  note_action(Failure::none);
  if (latency_may_change_the_outcome()) server.network().scheduler.activity().note_change();

  if (connection_->drops_packets_) {
    lose_in_transit();
  } else if (failure_ != Failure::none) {
    travel(State::inbound, interference_.delay);
  } else if (!connection_->is_open()) {
    failure_ = connection_->refused_ ? Failure::refused : Failure::disconnected;
    options_.lane = Lane::foreground;
    travel(State::inbound, one_way_);
  } else {
    unsent_ = server.now() < server.isolated_until(connection_->client_.host());
    travel(State::outbound, one_way_ + interference_.delay);
  }
}

void Call::answered(Lane lane) {
  const Server& server = connection_->server_;
  if (lane == Lane::foreground && options_.lane == Lane::background) {
    options_.lane = Lane::foreground;
    one_way_ = server.one_way(server.latency().draw(server.network().random, options_.key));
  }
  state_ = State::answered;
  // The reply is deferred because a fault on it may take this server down. The server's model must
  // have returned before that happens.
  server.network().scheduler.defer([this] { send_reply(); });
}

void Call::send_reply() {
  const CallPtr keep_alive(this);
  intercept(Phase::after);
  if (connection_->closed_) {
    state_ = State::finished;
  } else if (connection_->drops_packets_) {
    lose_in_transit();
  } else {
    travel(State::inbound, one_way_ + interference_.delay);
  }
  connection_->advance_queue();
}

void Call::travel(State state, Duration duration) {
  state_ = state;
  Process& receiver =
      state == State::outbound ? connection_->server_.process() : connection_->client_;
  step_timer_.arm(receiver, receiver.now() + duration, options_.lane);
}

void Call::lose_in_transit() {
  state_ = State::lost;
  options_.lane = Lane::foreground;
  const Time now = connection_->client_.now();
  if (caller_notified_) {
    // The caller has already timed out. Its next call will find that the connection drops packets.
    state_ = State::finished;
  } else if (timeout_timer_.armed()) {
    give_up_at(std::max(now, timeout_timer_.due()), timeout_failure_);
  } else {
    give_up_at(now + tcp_retransmission_timeout, Failure::disconnected);
  }
}

void Call::give_up_at(Time time, Failure failure) {
  timeout_failure_ = failure;
  timeout_timer_.arm(time, options_.lane);
}

void Call::give_up() {
  const CallPtr keep_alive(this);
  caller_notified_ = true;
  if (connection_->drops_packets_ || connection_->on_timeout_ == OnTimeout::close)
    connection_->close();
  notify_caller(timeout_failure_);
}

void Call::notify_caller(Failure failure) {
  caller_notified_ = true;
  timeout_timer_.cancel();
  note_action(failure);
  connection_->advance_queue();
  complete(failure, error_);
}

void Call::note_action(Failure failure) const {
  const Process& client = connection_->client_;
  ActivityLog& activity = client.scheduler().activity();
  if (!activity.recording() || options_.lane == Lane::background) return;
  const CallSite& site = options_.site;
  activity.note_action(
      key_of(client.host().id(), site.operation, site.ordinal, caller_notified_, failure),
      client.now());
}

// If it may, then the thousandth attempt at a call can end differently from the first ten.
bool Call::latency_may_change_the_outcome() const {
  if (options_.lane == Lane::background) return false;
  const Latency& latency = connection_->server_.latency();
  return latency.has_long_tail() ||
         (options_.timeout && latency.low() < latency.high() &&
          latency.low() <= *options_.timeout && *options_.timeout <= latency.high());
}

}  // namespace idemsim::sim
