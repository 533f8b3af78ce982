#include "sim/call.hpp"

#include "base/require.hpp"
#include "sim/connection.hpp"

namespace idemsim::sim {
namespace {

// Roughly how long Linux retransmits before it gives up on a connection (tcp_retries2).
constexpr Duration tcp_patience = std::chrono::minutes(15);

}  // namespace

Call::Call(Connection& connection, CallOptions options)
    : connection_(&connection),
      options_(std::move(options)),
      hop_(connection.client_, [this] { advance(); }),
      patience_(connection.client_, [this] { give_up(); }) {}

Call::~Call() = default;

bool Call::awaited() const {
  return !told_ && !connection_->closed_ && connection_->client_.alive();
}

void Call::advance() {
  const CallPtr keep_alive(this);
  Connection& connection = *connection_;
  Process& client = connection.client_;
  const Time healed = connection.server_.isolated_until(client.host());

  if (world_ == World::queued && client.running()) {
    world_ = World::cleared;
    intercept(Phase::before);
  }
  switch (world_) {
    case World::queued:
    case World::cleared:
      if (client.running()) {
        send();
      } else {
        hop_.arm(client, client.now(), options_.lane);
      }
      break;
    case World::outbound:
    case World::inbound:
      if (client.now() < healed) {
        options_.lane = Lane::foreground;
        hop_.arm(healed);
        break;
      }
      world_ = world_ == World::outbound ? World::arrived : World::returned;
      [[fallthrough]];
    case World::arrived:
    case World::returned:
      connection.take_turn(*this);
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
  if (interference_.drop) connection_->silent_ = true;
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

void Call::send() {
  const Server& server = connection_->server_;
  if (options_.timeout) give_up_at(server.now() + *options_.timeout, Failure::timed_out);

  const Duration latency = options_.lane == Lane::background
                               ? server.latency().typical()
                               : server.latency().draw(server.network().random, options_.key);
  one_way_ = server.one_way(latency);
  work_time_ = server.work_time(latency);

  if (connection_->silent_) {
    fall_silent();
  } else if (failure_ != Failure::none) {
    travel(World::inbound, interference_.delay);
  } else if (!connection_->is_open()) {
    failure_ = connection_->refused_ ? Failure::refused : Failure::disconnected;
    options_.lane = Lane::foreground;
    travel(World::inbound, one_way_);
  } else {
    unsent_ = server.now() < server.isolated_until(connection_->client_.host());
    travel(World::outbound, one_way_ + interference_.delay);
  }
}

void Call::answered(Lane lane) {
  const Server& server = connection_->server_;
  if (lane == Lane::foreground && options_.lane == Lane::background) {
    options_.lane = Lane::foreground;
    one_way_ = server.one_way(server.latency().draw(server.network().random, options_.key));
  }
  world_ = World::answered;
  // The reply is deferred because a fault on it may take this server down. The server's model must
  // have returned before that happens.
  server.network().scheduler.defer([this] { send_reply(); });
}

void Call::send_reply() {
  const CallPtr keep_alive(this);
  intercept(Phase::after);
  if (connection_->closed_) {
    world_ = World::finished;
  } else if (connection_->silent_) {
    fall_silent();
  } else {
    travel(World::inbound, one_way_ + interference_.delay);
  }
  connection_->move_on();
}

void Call::travel(World world, Duration duration) {
  world_ = world;
  Process& receiver =
      world == World::outbound ? connection_->server_.process() : connection_->client_;
  hop_.arm(receiver, receiver.now() + duration, options_.lane);
}

void Call::fall_silent() {
  world_ = World::lost;
  options_.lane = Lane::foreground;
  const Time now = connection_->client_.now();
  if (told_) {
    // The caller has already timed out. Its next call will find that the connection drops packets.
    world_ = World::finished;
  } else if (patience_.armed()) {
    give_up_at(std::max(now, patience_.due()), giving_up_);
  } else {
    give_up_at(now + tcp_patience, Failure::disconnected);
  }
}

void Call::give_up_at(Time time, Failure failure) {
  giving_up_ = failure;
  patience_.arm(time, options_.lane);
}

void Call::give_up() {
  const CallPtr keep_alive(this);
  told_ = true;
  if (connection_->silent_ || connection_->on_timeout_ == OnTimeout::close) connection_->close();
  tell_caller(giving_up_);
}

void Call::tell_caller(Failure failure) {
  told_ = true;
  patience_.cancel();
  connection_->move_on();
  complete(failure, error_);
}

}  // namespace idemsim::sim
