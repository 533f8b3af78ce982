// What an SQL statement means for the orders, whichever protocol has carried it. It follows the
// transaction of one connection.
#pragma once

#include "live/wire/protocol.hpp"
#include "live/wire/sql_text.hpp"

namespace idemsim::live {

struct Parameters {
  /// Each as a story shows it.
  std::vector<std::string> shown;
  Clues clues;
};

class SqlProtocol : public Protocol {
 public:
  SqlProtocol(TrafficObserver& seen, sim::HostId caller, SqlDialect dialect);

  void on_close() override;
  bool is_in_a_transaction() const override { return in_a_transaction_; }

 protected:
  /// Logs the statement, and returns nothing if it gets no fault.
  std::optional<Call> call_for(const SqlStatement& statement, const Parameters& parameters);
  std::optional<Call> end_of_transaction(Operation ending, const std::string& text,
                                         const std::string& shape) const {
    return observer.end_of(transaction_, ending, text, shape);
  }
  /// A job's statement may have been given to an order, and with it the rest of its transaction.
  void on_claimed(const Exchange& exchange);
  bool has_uncommitted_writes() const { return in_a_transaction_ && wrote_; }
  /// Whether a transaction is open, as the server reports it after each request.
  void on_status(bool is_open);

 private:
  Operation operation_of(const SqlStatement& statement) const;

  std::string charge_table_;
  bool in_a_transaction_ = false;
  /// The one that is open, or else the statement that is running.
  TrafficObserver::Transaction transaction_;
  bool wrote_ = false;
};

}  // namespace idemsim::live
