#include "models/redis/server.hpp"

#include <algorithm>
#include <array>

namespace idemsim::redis {

using namespace std::chrono_literals;

Server::Server(Environment& environment, sim::Host& host, const Settings& chosen,
               bool keeps_history)
    : settings(chosen),
      endpoint(environment.network, host, zone_of(Service::redis), chosen.latency),
      keyspace(chosen, environment.network.random, keeps_history),
      meter_(environment.meter) {}

Answer Server::serve(const Command& command) {
  ++meter_.redis_operations;
  // A read-only replica refuses a write before it looks at the key. A Lua script runs until its
  // first write, so a compare-and-delete that matches nothing succeeds.
  if (endpoint.read_only() && command.kind != Command::Kind::get) {
    const auto held = keyspace.peek(command.key, endpoint.now());
    if (command.kind == Command::Kind::del_if && (!held || held->first != command.value)) return {};
    return {ErrorKind::read_only};
  }
  catch_up_on_snapshots();
  Answer answer = keyspace.execute(command, endpoint.now());
  if (answer.changed) {
    ++writes_;
    ++unsaved_changes_;
    last_change_ = endpoint.now();
  }
  return answer;
}

void Server::note_skipped_writes(std::uint64_t count) {
  if (count == 0) return;
  unsaved_changes_ += count;
  last_change_ = endpoint.now();
}

// Works out which snapshots Redis's default `save` rules would have taken by now. Each rule takes a
// snapshot after a period, provided that there have been enough changes.
void Server::catch_up_on_snapshots() {
  constexpr std::array<std::pair<Duration, std::uint64_t>, 3> rules{
      {{60s, 10'000}, {300s, 100}, {3600s, 1}}};
  for (const auto& [period, changes] : rules) {
    const Time due = std::max(last_snapshot_ + period, last_change_ + 1us);
    if (unsaved_changes_ < changes || due > endpoint.now()) continue;
    last_snapshot_ = due;
    unsaved_changes_ = 0;
  }
}

void Server::halt(Halt how) {
  catch_up_on_snapshots();
  const Time now = endpoint.now();
  if (settings.persistence == Persistence::none) {
    keyspace.lose_everything();
  } else if (settings.persistence == Persistence::snapshots && how != Halt::clean) {
    keyspace.lose_writes_since(last_snapshot_);
  } else if (settings.persistence == Persistence::aof && how == Halt::power_loss) {
    // With appendfsync everysec, a power loss loses the current second. A process that is only
    // killed loses nothing, because it has already passed its writes to the kernel.
    keyspace.lose_writes_since(std::chrono::floor<std::chrono::seconds>(now));
  }
  last_snapshot_ = now;
  unsaved_changes_ = 0;
}

}  // namespace idemsim::redis
