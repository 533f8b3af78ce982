#include "sim/connection.hpp"

#include <algorithm>

namespace idemsim::sim {

Connection::Connection(Process& client, Server& server, OnTimeout on_timeout)
    : client_(client),
      server_(server),
      on_timeout_(on_timeout),
      close_timer_(server.process(), [this] { receive_close(); }),
      lost_at_(server.now()),
      reset_(server.refusing()),
      refused_(server.refusing()) {}

ConnectionPtr Connection::open(Process& client, Server& server, OnTimeout on_timeout) {
  ConnectionPtr connection(new Connection(client, server, on_timeout));
  connection->known_to_server_ = true;
  server.connections_.push_back(connection);
  return connection;
}

void Connection::start(const CallPtr& call) {
  if (!client_.alive()) return;
  if (!known_to_server_) server_.connections_.emplace_back(this);
  known_to_server_ = true;
  calls_.push_back(call);
  call->advance();
}

Call* Connection::next_to_serve() const {
  const auto found = std::ranges::find_if(
      calls_, [](const CallPtr& call) { return call->state_ <= Call::State::answered; });
  return found == calls_.end() ? nullptr : found->get();
}

Call* Connection::next_to_return() const {
  const auto found = std::ranges::find_if(
      calls_, [](const CallPtr& call) { return call->state_ != Call::State::finished; });
  return found == calls_.end() ? nullptr : found->get();
}

void Connection::process_if_first(Call& call) {
  if (call.state_ == Call::State::arrived && &call == next_to_serve()) {
    call.state_ = Call::State::serving;
    call.serve();
  } else if (call.state_ == Call::State::returned && &call == next_to_return()) {
    call.state_ = Call::State::finished;
    if (call.caller_notified_) {
      advance_queue();
    } else {
      call.notify_caller(call.failure_);
    }
  }
}

// Removes finished calls, and schedules an event for each call that is now first in its queue.
void Connection::advance_queue() {
  const ConnectionPtr keep_alive(this);
  const auto is_finished = [](const CallPtr& call) {
    return call->state_ == Call::State::finished && call->caller_notified_;
  };
  // Many calls can queue behind one that hangs. To avoid quadratic time, a long queue is searched
  // only after its first call has finished.
  if (calls_.size() < 8 || is_finished(calls_.front())) std::erase_if(calls_, is_finished);
  const auto schedule_if_waiting = [this](Call* call, Call::State waiting) {
    if (call != nullptr && call->state_ == waiting && !call->step_timer_.armed()) {
      call->step_timer_.arm(client_.now(), call->options_.lane);
    }
  };
  schedule_if_waiting(next_to_serve(), Call::State::arrived);
  schedule_if_waiting(next_to_return(), Call::State::returned);

  if (close_arrived_ && close_listener_ && !awaits_server()) {
    std::exchange(close_listener_, nullptr)();
  }
  if (!is_open() && calls_.empty() && !close_listener_ && known_to_server_) {
    known_to_server_ = false;
    std::erase(server_.connections_, keep_alive);
  }
}

void Connection::close() {
  const Time now = client_.now();
  const bool isolated = now < server_.isolated_until(client_.host());
  if (is_open()) lost_at_ = now;
  if (!closed_ && close_listener_) close_timer_.arm(now + server_.typical_one_way());
  closed_ = true;

  for (const CallPtr& call : calls_) {
    call->options_.lane = Lane::foreground;
    const bool on_the_wire = call->state_ == Call::State::outbound && !(isolated && call->unsent_);
    const bool at_the_server =
        call->state_ >= Call::State::arrived && call->state_ <= Call::State::answered;
    if (!on_the_wire && !at_the_server) {
      call->state_ = Call::State::finished;
      call->step_timer_.cancel();
    } else if (call->step_timer_.armed() && call->step_timer_.lane() == Lane::background) {
      call->step_timer_.arm(std::max(now, call->step_timer_.due()));
    }

    if (!client_.alive()) call->caller_notified_ = true;
    if (call->caller_notified_) {
      call->timeout_timer_.cancel();
    } else {
      call->give_up_at(now, Failure::disconnected);
    }
  }
  advance_queue();
}

void Connection::receive_close() {
  const Time isolation_ends = server_.isolated_until(client_.host());
  if (server_.now() < isolation_ends) {
    close_timer_.arm(isolation_ends);
  } else {
    close_arrived_ = true;
    advance_queue();
  }
}

void Connection::reset() {
  const ConnectionPtr keep_alive(this);
  if (is_open()) lost_at_ = client_.now();
  reset_ = true;
  close_timer_.cancel();

  for (const CallPtr& call : calls_) {
    if (call->state_ < Call::State::outbound || call->state_ > Call::State::serving) continue;
    call->step_timer_.cancel();
    call->options_.lane = Lane::foreground;
    if (closed_) {
      call->state_ = Call::State::finished;
    } else if (drops_packets_) {
      call->lose_in_transit();
    } else {
      call->failure_ = Failure::disconnected;
      call->travel(Call::State::inbound, call->one_way_);
    }
  }
  if (close_listener_) std::exchange(close_listener_, nullptr)();
  advance_queue();
}

bool Connection::awaits_server() const { return next_to_serve() != nullptr; }

bool Connection::has_request_under_way() const {
  return std::ranges::any_of(calls_, [](const CallPtr& call) {
    return call->state_ >= Call::State::outbound && call->state_ <= Call::State::answered;
  });
}

bool Connection::steady(Duration hold) const {
  const Duration one_way = server_.typical_one_way();
  const Time answered_by = server_.now() + 2 * one_way + hold;
  return is_open() && !drops_packets_ && server_.answers(client_.host()) &&
         std::ranges::all_of(calls_, [&](const CallPtr& call) {
           return call->options_.lane == Lane::background && call->one_way_ == one_way &&
                  call->timeout_timer_.due() > answered_by;
         });
}

// An undisturbed call carries what its client or its server knew a moment ago, and their state is
// in the digest. The contents of any other call may be out of date.
void Connection::add_to(StateDigest& digest) const {
  // An open connection has none of these set, and a closed one with a call is refused below.
  digest.leave_out(closed_, close_arrived_, reset_, refused_);
  // The link adds the wait to reconnect, and the scheduler adds the timer.
  digest.leave_out(lost_at_, close_timer_, close_listener_, known_to_server_, on_timeout_);

  if (is_open() && drops_packets_) digest.refuse();
  for (const CallPtr& call : calls_) {
    if (call->state_ == Call::State::finished && call->caller_notified_) continue;
    if (!is_open() || !call->awaited() || call->failure_ != Failure::none ||
        call->interference_.delay > Duration::zero())
      digest.refuse();
    if (call->options_.lane == Lane::foreground)
      digest.add_in_any_order(
          key_of(client_.host().id(), call->options_.site.operation, call->state_));
  }
}

}  // namespace idemsim::sim
