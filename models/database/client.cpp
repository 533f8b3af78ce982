#include "models/database/client.hpp"

#include <algorithm>
#include <ranges>
#include <type_traits>

#include "models/common/counter.hpp"

namespace idemsim::database {
namespace {

using Found = event::CallEnded::Found;
using Kind = Statement::Kind;

// JPA sends the UPDATE or DELETE of an entity only when the transaction commits, and Spring does
// not roll back after a commit that has failed.
bool is_sent_at_commit(Kind kind) {
  return kind == Kind::commit || kind == Kind::update || kind == Kind::delete_row;
}

Found found_by(Kind kind, const Answer& answer) {
  if (answer.changed || kind == Kind::rollback) return Found::done;
  if (kind == Kind::commit) return Found::rolled_back;
  if (answer.keys.size() > 1) return Found::several;
  const bool exists = answer.row || !answer.keys.empty() || kind == Kind::insert_if_absent;
  return exists ? Found::existing : Found::nothing;
}

void describe(const Statement& statement, CallData& data) {
  data.table = statement.target.table;
  if (!statement.row.fields().empty()) data.written = statement.row;
  data.reads_the_row = statement.kind == Kind::add || !statement.where.fields().empty();
}

template <class Value>
Value value_of(const Answer& answer) {
  if constexpr (std::is_same_v<Value, Claim>) {
    return answer.changed ? Claim::won : Claim::exists;
  } else if constexpr (std::is_same_v<Value, bool>) {
    return answer.changed;
  } else if constexpr (std::is_same_v<Value, Done>) {
    return {};
  } else if constexpr (std::is_same_v<Value, std::int64_t>) {
    return whole_number_in(answer.row->fields().front().second).value_or(0);
  } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    return answer.keys;
  } else {
    return answer.row;
  }
}

}  // namespace

class Client::OpenTransaction final : public StatementBuilder<Transaction, OpenTransaction> {
 public:
  OpenTransaction(Client& client, Pool::Lease borrowed, TransactionLimits chosen)
      : lease(std::move(borrowed)), limits(chosen), client_(client) {}

  template <class Value>
  Task<Result<Value>> run(Statement statement) {
    return client_.execute<Value>(this, std::move(statement));
  }
  Task<Result<std::optional<Row>>> select_for_update(std::string table, std::string key) override {
    return on_row<std::optional<Row>>(Kind::select_for_update, {std::move(table), std::move(key)});
  }
  Task<Result<>> commit() override {
    return client_.defers_commits_ ? mark() : run<Done>({Kind::commit});
  }
  Task<Result<>> rollback() override { return client_.execute<Done>(this, {Kind::rollback}); }

  /// The borrowed connection. It is empty once the transaction has ended.
  std::optional<Pool::Lease> lease;
  TransactionLimits limits;
  bool begun = false;
  /// The driver has seen the connection fail.
  bool broken = false;
  bool marked_for_commit = false;

 private:
  Task<Result<>> mark() {
    marked_for_commit = true;
    co_return Done{};
  }

  Client& client_;
};

Client::Client(HandlerContext& context, Server& server, Pool& pool)
    : context_(context), server_(server), pool_(pool) {}

Client::~Client() = default;

Task<std::optional<Pool::Lease>> Client::wait_for_connection() {
  sim::Thread& thread = context_.thread();
  const Time since = thread.now();
  const Time deadline = since + server_.settings().pool_timeout;
  const Pool::Waiting waiting(pool_, thread);
  std::optional<Pool::Lease> lease;
  while (!lease && thread.now() < deadline) {
    // HikariCP looks at the borrower's timeout only between two tests.
    if (const std::optional<Duration> test = pool_.time_to_test()) {
      co_await thread.sleep(*test);
      lease = pool_.finish_test(*test);
      continue;
    }
    const Time next_attempt = pool_.next_attempt(since);
    co_await thread.wait(std::min(next_attempt, deadline));
    // HikariCP connects only at the times of its back-off. A borrower's timeout is not one of them.
    if (thread.now() < deadline || next_attempt <= deadline) lease = pool_.try_borrow();
  }
  Meter& meter = context_.environment().meter;
  meter.pool_wait += thread.now() - since;
  meter.longest_pool_wait = std::max(meter.longest_pool_wait, thread.now() - since);
  meter.pool_timeouts += lease ? 0 : 1;
  co_return lease;
}

Task<Result<Transaction*>> Client::begin(TransactionLimits limits) {
  context_.environment().usage.note(Limit::lock_timeout, limits.lock_timeout);
  context_.environment().usage.note(Limit::idle_timeout, limits.idle_timeout);
  std::optional<Pool::Lease> lease = pool_.has_waiters() ? std::nullopt : pool_.try_borrow();
  if (!lease) lease = co_await wait_for_connection();
  if (!lease) co_return Error{Service::database, ErrorKind::pool_timeout};
  co_return &transactions_.emplace_back(*this, std::move(*lease), limits);
}

Task<sim::Reply<Answer>> Client::send(const Pool::Lease& lease, Statement statement,
                                      bool continues_a_transaction) {
  const Operation operation = operation_of(statement.kind);
  return context_.call<Answer>(
      *lease.connection, operation, server_.settings().timeout,
      [&server = server_, session = lease.session,
       statement = std::move(statement)](const sim::Responder<Answer>& respond) mutable {
        server.execute(*session, std::move(statement), respond);
      },
      continues_a_transaction);
}

template <class Value>
Task<Result<Value>> Client::execute(OpenTransaction* transaction, Statement statement) {
  const Kind kind = statement.kind;
  const Operation operation = operation_of(kind);
  const std::string key = statement.target.key;
  const bool last = transaction == nullptr || kind == Kind::commit || kind == Kind::rollback;
  const std::shared_ptr<CallData> data = statement.data = context_.new_call_data();
  if (data) describe(statement, *data);
  const auto fail = [&](ErrorKind error) {
    return context_.fail(operation, {Service::database, error}, key, data.get());
  };

  const bool continues_a_transaction = transaction != nullptr && transaction->begun;
  std::optional<Pool::Lease> own;
  std::optional<Pool::Lease>& lease = transaction != nullptr ? transaction->lease : own;
  const auto give_back = [&] { pool_.give_back(*std::exchange(lease, std::nullopt)); };
  if (kind != Kind::charge) statement.payment = context_.payment();

  if (transaction == nullptr) {
    if (!pool_.has_waiters()) own = pool_.try_borrow();
    if (!own) own = co_await wait_for_connection();
    if (!own) co_return fail(ErrorKind::pool_timeout);
    statement.autocommit = true;
  } else if (!lease) {
    co_return fail(ErrorKind::invalid_request);
  } else if (transaction->broken) {
    if (last) give_back();
    co_return fail(ErrorKind::connection_lost);
  } else if (last && !transaction->begun) {
    give_back();
    co_return Value{};
  } else {
    transaction->begun = true;
    statement.lock_timeout = transaction->limits.lock_timeout;
    statement.idle_timeout = transaction->limits.idle_timeout;
  }

  auto reply = co_await send(*lease, std::move(statement), continues_a_transaction);
  // PostgreSQL never reports an error for a statement that an open transaction keeps. The caller
  // can miss the outcome of such a statement only by losing the connection.
  if (reply.failure == sim::Failure::failed_after && !last)
    reply.failure = sim::Failure::disconnected;

  if (reply.failure == sim::Failure::failed_before && transaction != nullptr &&
      lease->connection->is_open()) {
    // The injected error represents an error from the server, and any such error aborts the
    // transaction.
    if (last) {
      lease->connection->close();
    } else {
      server_.abort(*lease->session);
    }
  } else if (reply.failure != sim::Failure::none && !reply.injected()) {
    lease->connection->close();
    if (transaction != nullptr) transaction->broken = true;
    rollback_has_thrown_ = transaction != nullptr && !is_sent_at_commit(kind);
  }
  if (last) give_back();

  if (const auto error = error_of(reply)) co_return fail(*error);
  if (data && !reply.answer.changed) data->found = reply.answer.row;
  context_.report(operation, found_by(kind, reply.answer), key, data.get());
  co_return value_of<Value>(reply.answer);
}

// Other files call these through the inline members of StatementBuilder.
template Task<Result<Done>> Client::execute(OpenTransaction*, Statement);
template Task<Result<bool>> Client::execute(OpenTransaction*, Statement);
template Task<Result<Claim>> Client::execute(OpenTransaction*, Statement);
template Task<Result<std::int64_t>> Client::execute(OpenTransaction*, Statement);
template Task<Result<std::optional<Row>>> Client::execute(OpenTransaction*, Statement);
template Task<Result<std::vector<std::string>>> Client::execute(OpenTransaction*, Statement);

Task<Result<std::optional<Row>>> Client::ReplicaReads::select(std::string table, std::string key) {
  return client_.on_row<std::optional<Row>>(Kind::select_on_the_replica,
                                            {std::move(table), std::move(key)});
}

Task<Result<std::vector<std::string>>> Client::ReplicaReads::scan(std::string table, Row where) {
  return client_.on_row<std::vector<std::string>>(Kind::scan_on_the_replica, {std::move(table), ""},
                                                  {}, std::move(where));
}

Task<Result<>> Client::charge(PaymentId payment, Transaction* transaction) {
  return execute<Done>(static_cast<OpenTransaction*>(transaction),
                       {.kind = Kind::charge, .payment = payment});
}

Task<Result<>> Client::park() { return execute<Done>(nullptr, {.kind = Kind::park}); }

bool Client::has_open_transaction() const {
  return std::ranges::any_of(transactions_,
                             [](const auto& each) { return each.lease.has_value(); });
}

Task<Result<>> Client::commit_marked() {
  for (OpenTransaction& transaction : transactions_) {
    if (!transaction.lease || !transaction.marked_for_commit) continue;
    Statement commit{Kind::commit};
    const Result<> committed = co_await transaction.run<Done>(std::move(commit));
    if (!committed) co_return committed;
  }
  co_return Done{};
}

Task<> Client::roll_back_open(bool keeps_marked) {
  for (OpenTransaction& transaction : std::views::reverse(transactions_)) {
    if (!transaction.lease || (keeps_marked && transaction.marked_for_commit)) continue;
    // If the rollback fails, the connection is closed, and that also rolls the transaction back.
    [[maybe_unused]] const auto result = co_await transaction.rollback();
  }
}

void Client::forget_transactions() { transactions_.clear(); }

}  // namespace idemsim::database
