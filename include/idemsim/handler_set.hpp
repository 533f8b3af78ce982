// What an application can have besides one record listener: a batch listener, background jobs,
// other effects than the charge, and invariants of its own.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "idemsim/handler.hpp"

namespace idemsim {

/// What a batch listener returns. The outcome applies to the whole batch.
struct BatchOutcome {
  Outcome outcome;
  /// With an Error, this is Spring's BatchListenerFailedException: the records before this one,
  /// counted from 0, are committed, whether or not the listener has finished them.
  std::optional<std::size_t> failed_at;
};

/// The stores as a run has left them. No fault strikes these reads.
class FinalState {
 public:
  virtual std::optional<std::string> redis_get(const std::string& key) = 0;
  virtual std::optional<Row> select(const std::string& table, const std::string& key) = 0;
  virtual std::vector<std::string> scan(const std::string& table, const Row& where) = 0;
  virtual std::int64_t find_charges(const Record& record) = 0;
  /// As `Services::lines_reached`.
  virtual std::vector<bool>* lines_reached() { return nullptr; }

 protected:
  ~FinalState() = default;
};

struct HandlerSet {
  /// Runs on a thread of its own in each process, like a method with @Scheduled(fixedDelay). An
  /// error that it returns is only logged.
  struct Job {
    Duration every{};
    std::function<Task<Result<>>(Services&)> run;
    /// The source line that a report cites, or zero.
    int line = 0;
    /// As under ShedLock, a process skips its turn while another holds the job's lock. A process
    /// that dies or hangs holds it for `lock_at_most_for`.
    bool one_at_a_time = false;
    Duration lock_at_most_for = std::chrono::minutes(10);
  };
  /// It is checked when a run has ended, and is given the records of the valid orders.
  struct Invariant {
    std::string name;
    std::function<bool(FinalState&, std::span<const Record>)> holds;
    /// The source line that a report cites, or zero.
    int line = 0;
  };

  /// A field of `Record::value`, with the values that `verify` draws for it. If `values` is empty,
  /// they are the whole numbers from `min` to `max`. An order that does not give the field has the
  /// first.
  struct PayloadField {
    std::string name;
    std::vector<std::string> values;
    std::int64_t min = 0;
    std::int64_t max = 0;
  };

  /// A row that exists before the run.
  struct SeedRow {
    std::string table;
    std::string key;
    Row fields;
  };

  /// A further record listener in the same process, with the same settings and a group of its own.
  struct Listener {
    std::string topic;
    Handler handle;
    /// If this is not empty, the workload's records of this type are sent to `topic`.
    std::string type;
  };

  /// At least one of these two must be set. If both are, `client.listener` chooses.
  Handler handle;
  std::function<Task<BatchOutcome>(Services&, std::span<const Record>)> handle_batch;
  std::vector<Job> jobs;
  std::vector<Invariant> invariants;
  /// The names that are given to `Services::effect`. Each effect must happen exactly once for each
  /// valid order, unless the scenario's `effects` says otherwise.
  std::vector<std::string> effects;
  /// Makes `verify` try cancelled orders even if the handlers do nothing of their own for one.
  bool handles_cancellations = false;
  std::vector<PayloadField> payload;
  /// Of two with the same table and key, the later one counts.
  std::vector<SeedRow> seed_rows;
  std::vector<Listener> listeners;
};

/// Called at each start of a process. The functions of one set may share state, which is then lost
/// when that process dies.
using HandlerSetFactory = std::function<HandlerSet()>;

}  // namespace idemsim
