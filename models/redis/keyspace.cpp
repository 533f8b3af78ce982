#include "models/redis/keyspace.hpp"

#include "sim/require.hpp"

namespace idemsim::redis {

Answer Keyspace::execute(const Command& command, Time now) {
  using Kind = Command::Kind;
  using std::chrono::milliseconds;

  // Redis's clock counts milliseconds, and a key is still alive in its deadline's own
  // (keyIsExpired in db.c).
  const Time clock = std::chrono::floor<milliseconds>(now);
  const auto found = entries_.find(command.key);
  const Entry* live =
      found != entries_.end() && clock <= found->second.deadline ? &found->second : nullptr;

  std::optional<Entry> next;
  if (command.kind == Kind::get) {
    return live != nullptr ? Answer{.value = live->value} : Answer{};
  }
  if (command.kind == Kind::set || command.kind == Kind::set_nx) {
    if (command.ttl && *command.ttl < milliseconds(1)) return {ErrorKind::invalid_request};
    if (command.kind == Kind::set_nx && live != nullptr) return {};
    next = Entry{command.value, command.ttl ? clock + *command.ttl : Time::max()};
  } else if (live == nullptr || (command.kind == Kind::del_if && live->value != command.value)) {
    return {};
  }

  if (keeps_history_) {
    history_.push_back({now, command.key, live != nullptr ? std::optional(*live) : std::nullopt});
  }
  write(command.key, std::move(next));
  return {.changed = true};
}

void Keyspace::write(const std::string& key, std::optional<Entry> entry) {
  if (entry) {
    entries_.insert_or_assign(key, std::move(*entry));
  } else {
    entries_.erase(key);
  }
}

void Keyspace::lose_everything() {
  entries_.clear();
  history_.clear();
}

void Keyspace::lose_writes_since(Time since) {
  require(keeps_history_, "Redis keeps the history that it is asked to undo");
  for (; !history_.empty() && history_.back().at >= since; history_.pop_back()) {
    write(history_.back().key, std::move(history_.back().entry));
  }
}

}  // namespace idemsim::redis
