// Models PostgreSQL at READ COMMITTED, on top of rows that SQLite stores. It covers uncommitted
// writes, row locks, aborted transactions, timeouts, deadlock detection, an IOPS limit and the
// purging of old rows. Other isolation levels and savepoints are not modelled.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "models/database/replica_lag.hpp"
#include "models/database/settings.hpp"
#include "models/database/storage.hpp"

namespace idemsim::database {

struct Statement {
  enum class Kind : std::uint8_t {
    select,
    insert,
    insert_if_absent,
    update,
    /// `row` has one field, whose value is the number to add.
    add,
    delete_row,
    /// `target` has no key.
    scan,
    select_for_update,
    /// These two always have autocommit.
    select_on_the_replica,
    scan_on_the_replica,
    charge,
    /// Always has autocommit.
    park,
    commit,
    rollback,
  };

  Kind kind{};
  RowKey target;
  Row row;
  PaymentId payment{};
  /// Without autocommit, the statement opens a transaction if none is open.
  bool autocommit = false;
  /// If set, these override the server's settings.
  Timeout lock_timeout;
  Timeout idle_timeout;
  /// The values that a row must have to be updated, or to be found by a scan.
  Row where;
  /// Null unless the trace has a listener. The server adds what a write has replaced.
  std::shared_ptr<CallData> data;
};

struct Answer {
  std::optional<ErrorKind> error;
  /// A row was written, or the transaction was committed.
  bool changed = false;
  /// The row that was selected, or the field that was added to.
  std::optional<Row> row;
  /// The keys that a scan found.
  std::vector<std::string> keys;
};

Operation operation_of(Statement::Kind kind);

/// Whether the row has every field of `where`, with the same value.
bool matches(const Row& row, const Row& where);

class Server {
 public:
  class Session;
  using Respond = std::function<void(Answer)>;

  /// `lose_commits_since` can be used only if `keeps_history` is true.
  Server(Environment& environment, sim::Host& host, const Settings& settings, Storage& storage,
         bool keeps_history);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// Opens a session. To end the session, the server calls `close_connection`, which must result in
  /// a call of `disconnect`.
  Session& connect(sim::HostId from, std::function<void()> close_connection);
  void disconnect(Session& session);

  void execute(Session& session, Statement statement, Respond respond);
  /// Aborts the transaction, as any error does. Its writes and locks are released at once, before
  /// the client sends ROLLBACK, and its later statements fail.
  void abort(Session& session);

  /// Called for each row that a commit inserts, and for each row that data loss reverts to an
  /// earlier value. It also receives the payment that the row was written for.
  using RowListener = std::function<void(const RowKey&, PaymentId)>;
  void on_new_row(RowListener listener) { row_listener_ = std::move(listener); }
  /// A committed or uncommitted row, as a report shows it.
  struct RowSnapshot {
    std::string table;
    Row row;
    /// The host that wrote the row, if the write is not committed yet.
    std::optional<sim::HostId> writer;
  };
  std::vector<RowSnapshot> rows_with_key(const std::string& key);

  /// The committed rows, for a reader that is outside the simulation.
  Storage& committed_rows() {
    purge();
    return storage_;
  }

  bool has_open_transaction() const;
  /// When the first row is due to be purged that was not due by `since`.
  Time next_purge(Time since) const;

  /// The replica's lag is followed only after this call, since few handlers read from it.
  void add_a_replica() { replica_.emplace(settings_.replica_lag); }
  /// Returns false if there is no replica.
  bool stop_the_replica_for(Duration duration);

  void lose_everything();
  void lose_commits_since(Time since);

  const Settings& settings() const { return settings_; }
  sim::Server& endpoint() { return endpoint_; }

  /// The history of commits is left out.
  void add_to(sim::StateDigest& digest) const;

 private:
  /// A row's lock, together with what its holder has written and not yet committed.
  struct Write {
    Session* holder = nullptr;
    PaymentId payment{};
    /// It is empty if the holder has deleted the row.
    std::optional<Row> row;
    /// The committed row. It is empty for an insert.
    std::optional<Row> replaces;
    /// False while the row is only locked.
    bool modified = true;
    /// The holder has deleted the row. If `row` is set, it is a new one with the same key.
    bool deleted = false;
    std::vector<Session*> waiters;
    /// The last statement that has changed the row. `data` is null unless the trace has a listener.
    Statement::Kind kind{};
    std::shared_ptr<const CallData> data;
  };
  using Writes = std::map<RowKey, Write>;

  struct Undo {
    Time at;
    RowKey key;
    PaymentId payment;
    std::optional<Row> row;
  };
  struct Charge {
    Time at;
    PaymentId payment;
  };

  void queue_for_disk(Session& session);
  void purge();
  void attempt(Session& session);
  /// These return nothing if the statement has to wait for a lock.
  std::optional<Answer> run(Session& session);
  std::optional<Answer> insert(Session& session);
  std::optional<Answer> add(Session& session);
  std::optional<Answer> lock_and_change(Session& session);
  std::optional<Row> visible_row(const Session& session);
  std::vector<std::string> scan(const Session& session);
  Answer read_on_the_replica(const Statement& statement);
  Write& lock(Session& session, std::optional<Row> committed);
  static void begin_to_change(const Statement& statement, Write& write);
  void wait_for(Session& session, Write& write);
  void stop_waiting(Session& session);
  void check_deadlock(Session& session);
  void finish(Session& session, Answer answer);
  void end_transaction(Session& session, bool commit);
  void make_visible(const RowKey& key, Write& write);
  void abandon(Session& session, event::TransactionAbandoned::Why why);
  void forget_effects_since(Time since);

  Environment& environment_;
  const Settings& settings_;
  Storage& storage_;
  bool keeps_history_;
  sim::Server endpoint_;
  std::list<Session> sessions_;
  Writes writes_;
  std::vector<Undo> history_;
  std::vector<Charge> charges_;
  /// The rows of parked orders, oldest first.
  std::vector<std::pair<Time, PaymentId>> parked_;
  /// When each committed row that has not been purged was inserted, oldest first.
  std::list<std::pair<Time, RowKey>> insert_times_;
  Time disk_free_at_;
  RowListener row_listener_;
  std::optional<ReplicaLag> replica_;
};

class Server::Session {
 public:
  Session(Server& server, sim::HostId from, std::function<void()> close_connection);

 private:
  friend class Server;
  enum class State : std::uint8_t { idle, open, aborted };

  sim::HostId from_;
  std::function<void()> close_connection_;
  State state_ = State::idle;
  std::vector<Writes::iterator> writes_;
  std::vector<PaymentId> charges_;

  Statement statement_;
  Respond respond_;
  Time began_;
  Write* awaited_ = nullptr;
  /// The statement has waited for its row, and the holder of the lock has deleted that row.
  bool has_waited_ = false;
  bool awaited_row_is_gone_ = false;
  ErrorKind wait_ends_with_{};
  sim::Timer wait_timer_;
  sim::Timer deadlock_timer_;
  sim::Timer idle_timer_;
  sim::Timer disk_timer_;
};

}  // namespace idemsim::database
