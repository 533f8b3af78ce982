// Models PostgreSQL's JDBC driver on top of a connection pool. The driver sends BEGIN together with
// a transaction's first statement, so a transaction without statements sends nothing.
#pragma once

#include <list>
#include <optional>

#include "idemsim/handler.hpp"
#include "models/common/handler_context.hpp"
#include "models/database/pool.hpp"
#include "models/database/statement_builder.hpp"

namespace idemsim::database {

class Client final : public StatementBuilder<Database, Client> {
 public:
  Client(HandlerContext& context, Server& server, Pool& pool);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  using Database::begin;
  Task<Result<Transaction*>> begin(TransactionLimits limits) override;
  Replica& replica() override { return replica_; }

  /// Runs a statement with autocommit.
  template <class Value>
  Task<Result<Value>> run(Statement statement) {
    return execute<Value>(nullptr, std::move(statement));
  }
  /// Writes a charge row in `transaction`. If that is null, the row is written with autocommit.
  Task<Result<>> charge(PaymentId payment, Transaction* transaction);
  /// Writes the current order into the table of parked orders, with autocommit.
  Task<Result<>> park();

  /// From now on a handler's commit() only marks its transaction, as in an inner @Transactional
  /// method. `commit_marked` then commits it.
  void defer_commits() { defers_commits_ = true; }
  Task<Result<>> commit_marked();

  bool has_open_transaction() const;
  /// Rolls back the open transactions, and leaves the marked ones open if `keeps_marked` is true.
  Task<> roll_back_open(bool keeps_marked = false);
  void forget_transactions();

  /// Whether the connection last broke in the middle of a transaction, so that Spring's rollback
  /// throws too. `begin_delivery` resets it.
  bool rollback_has_thrown() const { return rollback_has_thrown_; }
  void begin_delivery() { rollback_has_thrown_ = false; }

 private:
  class OpenTransaction;  // NOLINT(cppcoreguidelines-virtual-class-destructor): it is final.

  /// The replica's reads share the primary's pool and its outages.
  class ReplicaReads final : public Replica {  // NOLINT(*-virtual-class-destructor): it is final.
   public:
    explicit ReplicaReads(Client& client) : client_(client) {}
    Task<Result<std::optional<Row>>> select(std::string table, std::string key) override;
    Task<Result<std::vector<std::string>>> scan(std::string table, Row where) override;

   private:
    Client& client_;
  };

  Task<std::optional<Pool::Lease>> wait_for_connection();
  template <class Value>
  Task<Result<Value>> execute(OpenTransaction* transaction, Statement statement);
  Task<sim::Reply<Answer>> send(const Pool::Lease& lease, Statement statement,
                                bool continues_a_transaction);

  HandlerContext& context_;
  Server& server_;
  Pool& pool_;
  ReplicaReads replica_{*this};
  std::list<OpenTransaction> transactions_;
  bool defers_commits_ = false;
  bool rollback_has_thrown_ = false;
};

}  // namespace idemsim::database
