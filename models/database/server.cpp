#include "models/database/server.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"
#include "models/common/workload.hpp"

namespace idemsim::database {
namespace {

using Kind = Statement::Kind;
using Why = event::TransactionAbandoned::Why;

}  // namespace

Server::Session::Session(Server& server, sim::HostId from, std::function<void()> close_connection)
    : from_(from),
      close_connection_(std::move(close_connection)),
      wait_timer_(server.endpoint_.process(),
                  [&server, this] { server.finish(*this, {wait_ends_with_}); }),
      deadlock_timer_(server.endpoint_.process(),
                      [&server, this] { server.check_deadlock(*this); }),
      idle_timer_(server.endpoint_.process(),
                  [&server, this] {
                    server.abandon(*this, Why::idle_timeout);
                    server.endpoint_.network().scheduler.defer(close_connection_);
                  }),
      disk_timer_(server.endpoint_.process(), [&server, this] { server.attempt(*this); }) {}

Server::Server(Environment& environment, sim::Host& host, const Settings& settings,
               Storage& storage, bool keeps_history)
    : environment_(environment),
      settings_(settings),
      storage_(storage),
      keeps_history_(keeps_history),
      endpoint_(environment.network, host, zone_of(Service::database), settings.latency) {
  storage_.reset();
}

Server::~Server() = default;

Server::Session& Server::connect(sim::HostId from, std::function<void()> close_connection) {
  return sessions_.emplace_back(*this, from, std::move(close_connection));
}

void Server::disconnect(Session& session) {
  stop_waiting(session);
  abandon(session, Why::connection_closed);
  sessions_.remove_if([&session](const Session& other) { return &other == &session; });
}

void Server::abandon(Session& session, Why why) {
  if (!session.writes_.empty() || !session.charges_.empty()) {
    environment_.trace.emit(
        event::TransactionAbandoned{session.from_, session.statement_.payment, why});
  }
  end_transaction(session, false);
}

void Server::execute(Session& session, Statement statement, Respond respond) {
  require(!session.respond_, "a session runs one statement at a time");
  session.idle_timer_.cancel();
  session.statement_ = std::move(statement);
  session.respond_ = std::move(respond);
  session.began_ = endpoint_.now();
  session.has_waited_ = session.awaited_row_is_gone_ = false;
  if (session.state_ == Session::State::idle) session.state_ = Session::State::open;
  ++environment_.meter.database_operations;
  if (settings_.iops) {
    queue_for_disk(session);
  } else {
    attempt(session);
  }
}

// Models the IOPS limit as one queue for the whole server. Each statement takes one I/O operation.
void Server::queue_for_disk(Session& session) {
  const Time now = endpoint_.now();
  const Time done =
      std::max(now, disk_free_at_) + Duration(std::chrono::seconds(1)) / *settings_.iops;
  const Kind kind = session.statement_.kind;
  const Timeout limit =
      kind == Kind::commit || kind == Kind::rollback ? Timeout() : settings_.statement_timeout;
  if (limit && done > now + *limit) {
    session.wait_ends_with_ = ErrorKind::statement_timeout;
    return session.wait_timer_.arm(now + *limit);
  }
  disk_free_at_ = done;
  session.disk_timer_.arm(done);
}

void Server::purge() {
  const Time now = endpoint_.now();
  for (auto inserted = insert_times_.begin();
       inserted != insert_times_.end() && inserted->first + *settings_.retention <= now;) {
    if (writes_.contains(inserted->second)) {
      ++inserted;
      continue;
    }
    storage_.erase(inserted->second);
    inserted = insert_times_.erase(inserted);
  }
}

Time Server::next_purge(Time since) const {
  for (const auto& [inserted, row] : insert_times_) {
    if (inserted + *settings_.retention >= since) return inserted + *settings_.retention;
  }
  return sim::never;
}

void Server::attempt(Session& session) {
  // A server that is going down releases locks as it closes sessions, but it must not run the
  // statements that were waiting for those locks.
  if (endpoint_.refusing()) return;
  purge();

  const Kind kind = session.statement_.kind;
  const bool aborted = session.state_ == Session::State::aborted;
  std::optional<Answer> answer;
  if (kind == Kind::commit || kind == Kind::rollback) {
    // COMMIT of an aborted transaction raises no error: it answers ROLLBACK.
    answer = Answer{.changed = kind == Kind::commit && !aborted};
    const bool has_writes = !session.writes_.empty() || !session.charges_.empty();
    if (answer->changed && has_writes && endpoint_.read_only()) answer = {{ErrorKind::read_only}};
  } else {
    answer = aborted ? Answer{ErrorKind::transaction_aborted} : run(session);
  }
  if (answer) finish(session, std::move(*answer));
}

void Server::wait_for(Session& session, Write& write) {
  const Statement& statement = session.statement_;
  environment_.trace.emit(event::LockAwaited{session.from_, statement.payment, write.holder->from_},
                          statement.target.key);
  write.waiters.push_back(&session);
  session.awaited_ = &write;
  session.has_waited_ = true;

  const Time now = endpoint_.now();
  const Timeout lock = statement.lock_timeout ? statement.lock_timeout : settings_.lock_timeout;
  const Timeout whole = settings_.statement_timeout;
  const Time lock_ends = lock ? now + *lock : sim::never;
  const Time statement_ends = whole ? std::max(now, session.began_ + *whole) : sim::never;
  session.wait_ends_with_ =
      lock_ends < statement_ends ? ErrorKind::lock_timeout : ErrorKind::statement_timeout;
  if (lock || whole) session.wait_timer_.arm(std::min(lock_ends, statement_ends));
  session.deadlock_timer_.arm(now + settings_.deadlock_timeout);
}

void Server::stop_waiting(Session& session) {
  if (Write* awaited = std::exchange(session.awaited_, nullptr)) {
    std::erase(awaited->waiters, &session);
  }
  session.wait_timer_.cancel();
  session.deadlock_timer_.cancel();
}

// Each waiting session checks for a deadlock once. The session that finds itself in a cycle is the
// one that fails (PostgreSQL's proc.c).
void Server::check_deadlock(Session& session) {
  const Session* next = &session;
  for (std::size_t hops = 0; hops < sessions_.size() && next->awaited_ != nullptr; ++hops) {
    next = next->awaited_->holder;
    if (next == &session) return finish(session, {ErrorKind::deadlock});
  }
}

void Server::finish(Session& session, Answer answer) {
  stop_waiting(session);
  const Statement& statement = session.statement_;
  if (statement.kind == Kind::commit || statement.kind == Kind::rollback) {
    end_transaction(session, answer.changed);
  } else if (statement.autocommit) {
    end_transaction(session, !answer.error);
  } else {
    if (answer.error) abort(session);
    const Timeout idle = statement.idle_timeout ? statement.idle_timeout : settings_.idle_timeout;
    if (idle) session.idle_timer_.arm(endpoint_.now() + *idle);
  }
  std::exchange(session.respond_, nullptr)(std::move(answer));
}

void Server::abort(Session& session) {
  end_transaction(session, false);
  session.state_ = Session::State::aborted;
}

void Server::make_visible(const RowKey& key, Write& write) {
  const Time now = endpoint_.now();
  // A job may write its cursor back as it was, each time that it finds no work.
  if (write.deleted || write.row != write.replaces) environment_.activity().note_change();
  if (Behaviour* behaviour = environment_.behaviour) {
    behaviour->note_stored(write.payment,
                           sim::key_of(shape_of(key.table), write.row ? shape_of(*write.row) : 1));
  }
  if (write.data) {
    CallData data = *write.data;
    data.found = write.replaces;
    data.written = write.row;
    environment_.trace.tell_the_listener(
        event::Stored{write.holder->from_, write.payment, operation_of(write.kind)}, key.key,
        std::move(data));
  }
  if (write.deleted)
    insert_times_.remove_if([&key](const auto& each) { return each.second == key; });
  if (write.row) {
    storage_.write(key, *write.row);
    if (write.payment != no_payment) environment_.ledger[write.payment].recorded = true;
  } else {
    storage_.erase(key);
  }
  if (write.row && (!write.replaces || write.deleted)) {
    if (settings_.retention && std::ranges::count(settings_.kept_tables, key.table) == 0)
      insert_times_.emplace_back(now, key);
    if (row_listener_) row_listener_(key, write.payment);
  }
  if (replica_) replica_->note_commit(key, write.replaces, now);
  if (keeps_history_) history_.push_back({now, key, write.payment, std::move(write.replaces)});
}

void Server::end_transaction(Session& session, bool commit) {
  const Time now = endpoint_.now();
  session.state_ = Session::State::idle;

  if (commit && !session.charges_.empty()) environment_.activity().note_change();
  std::vector<Session*> waiters;
  for (const auto& entry : session.writes_) {
    auto& [key, write] = *entry;
    if (commit && write.modified) {
      make_visible(key, write);
    } else if (!write.replaces) {
      storage_.erase(key);
    }
    for (Session* waiter : std::vector(write.waiters)) {
      waiter->awaited_row_is_gone_ = commit && write.deleted;
      stop_waiting(*waiter);
      waiters.push_back(waiter);
    }
    writes_.erase(entry);
  }
  session.writes_.clear();

  if (commit) {
    for (const PaymentId payment : session.charges_) {
      charges_.push_back({now, payment});
      environment_.ledger.charge(payment, session.from_);
    }
  }
  session.charges_.clear();
  for (Session* waiter : waiters) attempt(*waiter);
}

std::vector<Server::RowSnapshot> Server::rows_with_key(const std::string& key) {
  std::vector<RowSnapshot> all;
  for (const std::string& table : storage_.tables()) {
    if (auto row = storage_.read({table, key})) all.push_back({table, std::move(*row)});
    if (const auto write = writes_.find({table, key});
        write != writes_.end() && write->second.modified && write->second.row)
      all.push_back({table, *write->second.row, write->second.holder->from_});
  }
  return all;
}

bool Server::has_open_transaction() const {
  return std::ranges::any_of(
      sessions_, [](const Session& session) { return session.state_ != Session::State::idle; });
}

bool Server::stop_the_replica_for(Duration duration) {
  if (replica_) replica_->stop_replaying(endpoint_.now(), endpoint_.now() + duration);
  return replica_.has_value();
}

void Server::lose_everything() {
  storage_.erase_visible();
  history_.clear();
  insert_times_.clear();
  for (std::uint32_t payment = 0; payment < environment_.ledger.accounts().size(); ++payment) {
    environment_.ledger[PaymentId{payment}].recorded = false;
  }
  forget_effects_since(Time{});
}

void Server::lose_commits_since(Time since) {
  require(keeps_history_, "the database keeps the history that it is asked to undo");
  for (; !history_.empty() && history_.back().at >= since; history_.pop_back()) {
    const Undo& undo = history_.back();
    if (undo.row) {
      storage_.reserve(undo.key);
      storage_.write(undo.key, *undo.row);
    } else {
      storage_.erase(undo.key);
    }
    if (row_listener_ && undo.row) row_listener_(undo.key, undo.payment);
    if (!undo.row && undo.payment != no_payment) environment_.ledger[undo.payment].recorded = false;
  }
  while (!insert_times_.empty() && insert_times_.back().first >= since) insert_times_.pop_back();
  forget_effects_since(since);
}

void Server::forget_effects_since(Time since) {
  if (replica_) replica_->copy_the_primary();
  for (; !charges_.empty() && charges_.back().at >= since; charges_.pop_back()) {
    environment_.ledger.forget_charge(charges_.back().payment);
  }
  for (; !parked_.empty() && parked_.back().first >= since; parked_.pop_back())
    environment_.ledger[parked_.back().second].parked = false;
  // An order may have been parked more than once.
  for (const auto& [at, payment] : parked_) environment_.ledger[payment].parked = true;
}

void Server::add_to(sim::StateDigest& digest) const {
  // These hold nothing between transactions. StateReader adds the endpoint.
  digest.leave_out(sessions_, writes_, endpoint_, row_listener_);
  // These are for a failover, which a search plays from every state.
  digest.leave_out(keeps_history_, history_, charges_, parked_);

  if (has_open_transaction()) return digest.refuse();
  const Time now = endpoint_.now();
  if (replica_ && (replica_->is_stopped(now) || replica_->next_replay(now) != sim::never))
    return digest.refuse();
  digest.add(storage_.dump());
  for (const auto& [inserted, row] : insert_times_) {
    digest.add(row.table, row.key);
    digest.add_wait(inserted + *settings_.retention);
  }
  digest.add_wait(disk_free_at_);
}

}  // namespace idemsim::database
