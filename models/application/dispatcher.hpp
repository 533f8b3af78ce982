// Delivers one record to the handler, and applies the error policy to a record whose attempts are
// used up. Both the poll loop and the worker threads use it.
#pragma once

#include <functional>

#include "idemsim/handler.hpp"
#include "models/common/workload.hpp"
#include "models/kafka/client/producer.hpp"
#include "sim/thread.hpp"

namespace idemsim::kafka {

/// A thread, together with a listener that calls the handler with that thread's own clients.
struct HandlerThread {
  sim::Thread& thread;
  std::function<Task<Outcome>(const Record&)> listener;
};

/// The process that a consumer runs in. It creates and owns the consumer's threads.
class Application {
 public:
  virtual sim::Thread& new_thread() = 0;
  virtual HandlerThread new_handler_thread() = 0;

 protected:
  ~Application() = default;
};

class Dispatcher {
 public:
  Dispatcher(ClientContext& context, const Workload& workload);

  /// Makes one attempt to handle the record.
  Task<Outcome> deliver(const HandlerThread& handler_thread, Position position);
  void report_failure(Position position, Error error) const;
  /// Whether the error policy allows another attempt after `attempts` failed ones.
  bool may_retry(Error error, int attempts) const;
  /// Gives up on the record, and sends it to the dead-letter topic if the policy says so. Returns
  /// false if that send failed, in which case the record is delivered again.
  Task<bool> give_up(sim::Thread& thread, Position position);

 private:
  Record read(Position position) const;
  const LogEntry& entry_at(Position position) const {
    return context_.cluster.log().at(position.partition, position.offset);
  }

  ClientContext& context_;
  const ClientSettings& settings_;
  const Workload& workload_;
  Producer dead_letters_;
};

}  // namespace idemsim::kafka
