#include "sim/connection.hpp"

#include <algorithm>

namespace idemsim::sim {

Connection::Connection(Process& client, Server& server, OnTimeout on_timeout)
    : client_(client),
      server_(server),
      on_timeout_(on_timeout),
      close_hop_(server.process(), [this] { receive_close(); }),
      lost_at_(server.now()),
      reset_(server.refusing()),
      refused_(server.refusing()) {}

ConnectionPtr Connection::open(Process& client, Server& server, OnTimeout on_timeout) {
  ConnectionPtr connection(new Connection(client, server, on_timeout));
  connection->listed_ = true;
  server.connections_.push_back(connection);
  return connection;
}

void Connection::start(const CallPtr& call) {
  if (!client_.alive()) return;
  if (!listed_) server_.connections_.emplace_back(this);
  listed_ = true;
  calls_.push_back(call);
  call->advance();
}

Call* Connection::next_to_serve() const {
  const auto found = std::ranges::find_if(
      calls_, [](const CallPtr& call) { return call->world_ <= Call::World::answered; });
  return found == calls_.end() ? nullptr : found->get();
}

Call* Connection::next_to_return() const {
  const auto found = std::ranges::find_if(
      calls_, [](const CallPtr& call) { return call->world_ != Call::World::finished; });
  return found == calls_.end() ? nullptr : found->get();
}

void Connection::take_turn(Call& call) {
  if (call.world_ == Call::World::arrived && &call == next_to_serve()) {
    call.world_ = Call::World::serving;
    call.serve();
  } else if (call.world_ == Call::World::returned && &call == next_to_return()) {
    call.world_ = Call::World::finished;
    if (call.told_) {
      move_on();
    } else {
      call.tell_caller(call.failure_);
    }
  }
}

// Removes finished calls, and schedules an event for each call that is now first in its queue.
void Connection::move_on() {
  const ConnectionPtr keep_alive(this);
  const auto over = [](const CallPtr& call) {
    return call->world_ == Call::World::finished && call->told_;
  };
  // Many calls can queue behind one that hangs. To avoid quadratic time, a long queue is searched
  // only after its first call has finished.
  if (calls_.size() < 8 || over(calls_.front())) std::erase_if(calls_, over);
  const auto nudge = [this](Call* call, Call::World waiting) {
    if (call != nullptr && call->world_ == waiting && !call->hop_.armed()) {
      call->hop_.arm(client_.now(), call->options_.lane);
    }
  };
  nudge(next_to_serve(), Call::World::arrived);
  nudge(next_to_return(), Call::World::returned);

  if (close_arrived_ && close_listener_ && !awaits_server()) {
    std::exchange(close_listener_, nullptr)();
  }
  if (!is_open() && calls_.empty() && !close_listener_ && listed_) {
    listed_ = false;
    std::erase(server_.connections_, keep_alive);
  }
}

void Connection::close() {
  const Time now = client_.now();
  const bool isolated = now < server_.isolated_until(client_.host());
  if (is_open()) lost_at_ = now;
  if (!closed_ && close_listener_) close_hop_.arm(now + server_.typical_one_way());
  closed_ = true;

  for (const CallPtr& call : calls_) {
    call->options_.lane = Lane::foreground;
    const bool on_the_wire = call->world_ == Call::World::outbound && !(isolated && call->unsent_);
    const bool at_the_server =
        call->world_ >= Call::World::arrived && call->world_ <= Call::World::answered;
    if (!on_the_wire && !at_the_server) {
      call->world_ = Call::World::finished;
      call->hop_.cancel();
    } else if (call->hop_.armed() && call->hop_.lane() == Lane::background) {
      call->hop_.arm(std::max(now, call->hop_.due()));
    }

    if (!client_.alive()) call->told_ = true;
    if (call->told_) {
      call->patience_.cancel();
    } else {
      call->give_up_at(now, Failure::disconnected);
    }
  }
  move_on();
}

void Connection::receive_close() {
  const Time healed = server_.isolated_until(client_.host());
  if (server_.now() < healed) {
    close_hop_.arm(healed);
  } else {
    close_arrived_ = true;
    move_on();
  }
}

void Connection::reset() {
  const ConnectionPtr keep_alive(this);
  if (is_open()) lost_at_ = client_.now();
  reset_ = true;
  close_hop_.cancel();

  for (const CallPtr& call : calls_) {
    if (call->world_ < Call::World::outbound || call->world_ > Call::World::serving) continue;
    call->hop_.cancel();
    call->options_.lane = Lane::foreground;
    if (closed_) {
      call->world_ = Call::World::finished;
    } else if (silent_) {
      call->fall_silent();
    } else {
      call->failure_ = Failure::disconnected;
      call->travel(Call::World::inbound, call->one_way_);
    }
  }
  if (close_listener_) std::exchange(close_listener_, nullptr)();
  move_on();
}

bool Connection::awaits_server() const { return next_to_serve() != nullptr; }

bool Connection::steady(Duration hold) const {
  const Duration one_way = server_.typical_one_way();
  const Time answered_by = server_.now() + 2 * one_way + hold;
  return is_open() && !silent_ && server_.healthy_for(client_.host()) &&
         std::ranges::all_of(calls_, [&](const CallPtr& call) {
           return call->options_.lane == Lane::background && call->one_way_ == one_way &&
                  call->patience_.due() > answered_by;
         });
}

}  // namespace idemsim::sim
