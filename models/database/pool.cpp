#include "models/database/pool.hpp"

#include "base/require.hpp"
#include "sim/link.hpp"

namespace idemsim::database {
namespace {

using namespace std::chrono_literals;

// HikariPool hands out a connection untested if it was used this recently (aliveBypassWindowMs).
constexpr Duration alive_bypass_window = 500ms;
constexpr Duration validation_timeout = 5s;
constexpr sim::Backoff reconnect{10ms, 5s};

}  // namespace

Pool::Pool(sim::Process& process, Server& server)
    : process_(process), server_(server), wake_waiters_(process, [this] {
        for (sim::Thread* waiter : std::vector(waiters_.begin(), waiters_.end())) {
          if (exhausted()) return;
          if (!process_.running()) return wake_waiters_.arm(process_.now());
          waiter->wake();
        }
      }) {}

std::optional<Pool::Lease> Pool::try_borrow() {
  return time_to_test() ? std::nullopt : take_a_connection();
}

std::optional<Duration> Pool::time_to_test() const {
  const sim::Server& endpoint = server_.endpoint();
  const Time now = process_.now();
  const Duration silence = std::max(endpoint.reachable_at(process_.host()), now) - now;
  const bool is_slow = now < endpoint.slowed_until();
  if ((silence == 0s && !is_slow) || endpoint.refusing()) return std::nullopt;
  if (borrowed_ + lost_connections() >= server_.settings().pool_size) return std::nullopt;
  if (!idle_.empty() && now - idle_.back().last_used <= alive_bypass_window) return std::nullopt;
  return std::min(silence + (is_slow ? endpoint.latency().typical() : 0s), validation_timeout);
}

std::optional<Pool::Lease> Pool::finish_test(Duration taken) {
  if (taken < validation_timeout) return take_a_connection();
  const sim::Server& endpoint = server_.endpoint();
  failed_tests_ = lost_connections() + 1;
  refilled_at_ = std::max(endpoint.reachable_at(process_.host()), endpoint.slowed_until());
  process_.scheduler().activity().note_change();
  return std::nullopt;
}

std::optional<Pool::Lease> Pool::take_a_connection() {
  if (exhausted()) return std::nullopt;
  const sim::Server& endpoint = server_.endpoint();
  const Time now = process_.now();
  const bool reachable = endpoint.reachable_at(process_.host()) <= now && !endpoint.refusing();

  while (!idle_.empty()) {
    Lease lease = std::move(idle_.back());
    idle_.pop_back();
    if (now - lease.last_used <= alive_bypass_window ||
        (reachable && lease.connection->is_open())) {
      ++borrowed_;
      return lease;
    }
    lease.connection->close();
  }
  if (!reachable) return std::nullopt;
  ++borrowed_;
  return connect();
}

Pool::Lease Pool::connect() {
  auto connection = sim::Connection::open(process_, server_.endpoint(), sim::OnTimeout::close);
  Server::Session& session =
      server_.connect(process_.host().id(), [open = connection.get()] { open->reset(); });
  connection->on_close([&server = server_, &session] { server.disconnect(session); });
  return {std::move(connection), &session, process_.now()};
}

Time Pool::next_attempt(Time since) const {
  if (exhausted()) return sim::never;
  const Time reachable = server_.endpoint().reachable_at(process_.host());
  return reconnect.first_attempt_from(since, std::max(reachable, process_.now() + 1us));
}

void Pool::give_back(Lease lease) {
  require(borrowed_ > 0 && borrowed_ <= server_.settings().pool_size,
          "a pool lends no more connections than it has, and gets each back once");
  --borrowed_;
  if (!waiters_.empty()) wake_waiters_.arm(process_.now());
  lease.last_used = process_.now();
  if (lease.connection->is_open()) idle_.push_back(std::move(lease));
}

// A connection that is tested before it is used is as good as a new one.
void Pool::add_to(sim::StateDigest& digest) const {
  // A run has no digest while a handler holds a connection or waits for one.
  digest.leave_out(borrowed_, waiters_, wake_waiters_);
  // It is added as `lost_connections()`.
  digest.leave_out(failed_tests_);

  digest.add(lost_connections());
  digest.add_wait(lost_connections() > 0 ? refilled_at_ : Time());
  for (const Lease& lease : idle_) {
    if (process_.now() - lease.last_used > alive_bypass_window) continue;
    digest.add(lease.connection->is_open());
    // A session holds nothing between transactions.
    digest.leave_out(lease.session);
    digest.add_wait(lease.last_used + alive_bypass_window);
  }
}

}  // namespace idemsim::database
