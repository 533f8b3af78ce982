#include "sim/server.hpp"

#include <algorithm>
#include <ranges>

#include "sim/connection.hpp"

namespace idemsim::sim {

Server::Server(Network& network, Host& host, Zone zone, Latency latency, int work_percent)
    : network_(network),
      process_(network.scheduler, host),
      zone_(zone),
      latency_(latency),
      work_percent_(work_percent) {}

Server::~Server() {
  // An unfinished call and its connection refer to each other, so this cycle must be broken.
  for (const ConnectionPtr& connection : connections_) connection->calls_.clear();
}

void Server::start_outage(Outage mode, Duration duration, Process& clock) {
  Time& until = mode == Outage::read_only ? read_only_until_ : down_until_;
  until = std::max(until, now() + duration);

  if (mode == Outage::hang) {
    process_.pause();
    clock.after(duration, [this] { process_.resume(); });
  } else if (mode == Outage::refuse) {
    if (refusals_++ == 0 && listener_) listener_(false);
    for (const ConnectionPtr& connection : std::vector(connections_)) connection->reset();
    clock.after(duration, [this] {
      if (--refusals_ == 0 && listener_) listener_(true);
    });
  }
}

void Server::slow_down(Latency latency, Duration duration, Process& clock) {
  slowed_.push_back({latency, now(), now() + duration});
  slowdowns_.push_back(slowed_.back());
  clock.after(duration, [this] {
    std::erase_if(slowed_, [this](const Slowdown& slowdown) { return slowdown.until <= now(); });
  });
}

Time Server::slowed_until() const {
  return slowed_.empty() ? Time() : std::ranges::max(slowed_, {}, &Slowdown::until).until;
}

const Slowdown* Server::slowdown_at(Time time) const {
  for (const Slowdown& each : std::views::reverse(slowdowns_))
    if (each.from <= time && time < each.until) return &each;
  return nullptr;
}

Time Server::reachable_at(const Host& client) const {
  return std::max(down_until_, isolated_until(client));
}

bool Server::answers(const Host& client) const {
  return reachable_at(client) <= now() && process_.running() && !refusing();
}

void Server::close_connections_of(const Process& client) {
  for (const ConnectionPtr& connection : std::vector(connections_)) {
    if (&connection->client_ == &client) connection->close();
  }
}

void Server::add_to(StateDigest& digest) const {
  // These are fixed for a run, or matter only during a slowdown.
  digest.leave_out(zone_, work_percent_, listener_, latency_, slowdowns_);

  if (process_.paused() || !slowed_.empty()) digest.refuse();
  digest.add(refusals_);
  digest.add_wait(down_until_);
  digest.add_wait(read_only_until_);
  for (const ConnectionPtr& connection : connections_) connection->add_to(digest);
}

}  // namespace idemsim::sim
