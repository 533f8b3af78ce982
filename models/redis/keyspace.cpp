#include "models/redis/keyspace.hpp"

#include <algorithm>

#include "base/require.hpp"
#include "models/common/counter.hpp"

namespace idemsim::redis {
namespace {

using Kind = Command::Kind;

using std::chrono::milliseconds;

// Estimates the memory that a key uses. The formula was fitted to used_memory for 200,000 keys in
// Redis 7.0 with jemalloc. It counts a hash entry and its share of the table, the key's string, the
// value's object, and a second hash entry if there is a TTL.
std::int64_t bytes_for(const std::string& key, const std::string& value, bool has_ttl) {
  const auto allocated = [](std::size_t size) {
    return static_cast<std::int64_t>((size + 15) / 16 * 16);
  };
  return 43 + allocated(key.size() + (key.size() < 32 ? 2 : 4)) + allocated(value.size() + 20) +
         (has_ttl ? 42 : 0);
}

}  // namespace

Keyspace::Node* Keyspace::find(const std::string& key) {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &*found;
}

// Redis's clock counts whole milliseconds, and a key still exists during the millisecond in which
// it expires (keyIsExpired in db.c).
void Keyspace::expire(Time now) {
  const Time clock = std::chrono::floor<milliseconds>(now);
  while (!deadlines_.empty() && deadlines_.begin()->first < clock) {
    Node* dead = deadlines_.begin()->second;
    write(dead->first, dead, std::nullopt, now);
  }
}

Answer Keyspace::execute(const Command& command, Time now) {
  expire(now);
  // The limit is tested before a command runs, so one write can cross it (processCommand).
  const bool sets = command.kind == Kind::set || command.kind == Kind::set_nx;
  if (!make_room(now) && (sets || command.kind == Kind::incr)) return {ErrorKind::out_of_memory};

  Node* live = find(command.key);
  if (live != nullptr) live->second.last_used = now;
  if (command.kind == Kind::get)
    return live != nullptr ? Answer{.value = live->second.value.text} : Answer{};

  if (command.kind == Kind::incr) return increment(command.key, live, now);

  std::optional<Value> next;
  if (sets) {
    if (command.ttl && *command.ttl < milliseconds(1)) return {ErrorKind::invalid_request};
    if (command.kind == Kind::set_nx && live != nullptr) return {};
    next = Value{command.value,
                 command.ttl ? std::chrono::floor<milliseconds>(now) + *command.ttl : sim::never};
  } else if (live == nullptr ||
             (command.kind == Kind::del_if && live->second.value.text != command.value)) {
    return {};
  } else if (command.kind == Kind::expire && command.ttl >= milliseconds(1)) {
    next = Value{live->second.value.text, std::chrono::floor<milliseconds>(now) + *command.ttl};
  }
  change(command.key, live, std::move(next), now);
  return {.changed = true};
}

Answer Keyspace::increment(const std::string& key, Node* live, Time now) {
  const Value old = live != nullptr ? live->second.value : Value{"0", sim::never};
  const std::optional<std::string> sum = increased(old.text, 1);
  if (!sum) return {ErrorKind::invalid_request};
  change(key, live, Value{*sum, old.deadline}, now);
  return {.changed = true, .value = sum};
}

void Keyspace::change(const std::string& key, Node* old, std::optional<Value> value, Time now) {
  if (keeps_history_)
    history_.push_back(
        {now, key, old != nullptr ? std::optional(old->second.value) : std::nullopt});
  write(key, old, std::move(value), now);
}

void Keyspace::write(const std::string& key, Node* old, std::optional<Value> value, Time now) {
  Node* node = old;
  if (node != nullptr) {
    const Entry& entry = node->second;
    const bool had_ttl = entry.value.deadline != sim::never;
    bytes_ -= bytes_for(key, entry.value.text, had_ttl);
    if (had_ttl) deadlines_.erase(entry.expiry);
  }
  if (!value) {
    if (node == nullptr) return;
    nodes_.back()->second.slot = node->second.slot;
    nodes_[node->second.slot] = nodes_.back();
    nodes_.pop_back();
    entries_.erase(entries_.find(key));
    return;
  }

  if (node == nullptr) {
    node = &*entries_.try_emplace(key).first;
    node->second.slot = nodes_.size();
    nodes_.push_back(node);
  }
  Entry& entry = node->second;
  entry.value = std::move(*value);
  entry.last_used = now;
  entry.written = now;
  const bool has_ttl = entry.value.deadline != sim::never;
  if (has_ttl) entry.expiry = deadlines_.emplace_hint(deadlines_.end(), entry.value.deadline, node);
  bytes_ += bytes_for(key, entry.value.text, has_ttl);
  require(nodes_.size() == entries_.size() && deadlines_.size() <= nodes_.size(),
          "Redis lists each key once, and has at most one TTL for it");
  peak_bytes_ = std::max(peak_bytes_, bytes_);
}

bool Keyspace::make_room(Time now) {
  while (settings_.maxmemory > 0 && bytes_ > settings_.maxmemory) {
    Node* victim = choose_victim();
    if (victim == nullptr) return false;
    ++evictions_;
    change(victim->first, victim, std::nullopt, now);
  }
  return true;
}

// Samples a few keys and returns the best one to evict, as Redis does with maxmemory-samples. Redis
// also keeps a pool of earlier samples, which is not modelled.
Keyspace::Node* Keyspace::choose_victim() {
  const Eviction policy = settings_.eviction;
  const bool any_key = policy == Eviction::allkeys_lru || policy == Eviction::allkeys_random;
  if (policy == Eviction::noeviction || (any_key ? nodes_.empty() : deadlines_.empty()))
    return nullptr;

  const bool random = policy == Eviction::allkeys_random || policy == Eviction::volatile_random;
  const auto age = [policy](const Node* node) {
    return policy == Eviction::volatile_ttl ? node->second.value.deadline : node->second.last_used;
  };
  Node* victim = nullptr;
  for (int sample = 0; sample < (random ? 1 : 5); ++sample) {
    std::size_t slot = random_.bits(sim::key_of(evictions_, sample)) % nodes_.size();
    while (!any_key && nodes_[slot]->second.value.deadline == sim::never)
      slot = (slot + 1) % nodes_.size();
    if (victim == nullptr || age(nodes_[slot]) < age(victim)) victim = nodes_[slot];
  }
  return victim;
}

std::optional<std::pair<std::string, Time>> Keyspace::peek(const std::string& key, Time now) const {
  const auto found = entries_.find(key);
  if (found == entries_.end() || found->second.value.deadline < now) return std::nullopt;
  return std::pair(found->second.value.text, found->second.value.deadline);
}

std::size_t Keyspace::keys_written_before(Time time, Time now) const {
  return std::ranges::count_if(nodes_, [time, now](const Node* node) {
    return node->second.written < time && node->second.value.deadline >= now;
  });
}

Time Keyspace::next_expiry(Time since) const {
  const auto first = deadlines_.lower_bound(std::chrono::floor<milliseconds>(since));
  return first == deadlines_.end() ? sim::never : first->first;
}

void Keyspace::lose_everything() {
  entries_.clear();
  nodes_.clear();
  deadlines_.clear();
  history_.clear();
  bytes_ = empty_bytes;
}

void Keyspace::lose_writes_since(Time since) {
  require(keeps_history_, "Redis keeps the history that it is asked to undo");
  for (; !history_.empty() && history_.back().at >= since; history_.pop_back()) {
    Undo& undo = history_.back();
    write(undo.key, find(undo.key), std::move(undo.value), undo.at);
  }
}

void Keyspace::add_to(sim::StateDigest& digest) const {
  // These follow from the nodes, or are for eviction or a failover.
  digest.leave_out(entries_, deadlines_, bytes_, peak_bytes_, random_, evictions_, history_,
                   keeps_history_);

  // Which key is evicted depends on the order of all earlier commands.
  if (settings_.maxmemory > 0) digest.refuse();
  for (const Node* node : nodes_) {
    const Value& value = node->second.value;
    digest.add_in_any_order(sim::key_of(sim::hash_text(node->first), sim::hash_text(value.text),
                                        digest.wait_until(value.deadline)));
    // These are for eviction, for figures, or for finding the node.
    digest.leave_out(node->second.last_used, node->second.written, node->second.slot,
                     node->second.expiry);
  }
}

}  // namespace idemsim::redis
