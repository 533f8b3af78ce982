// Hands one record to the handler, and disposes of one that is given up, on whichever thread asks.
#pragma once

#include <functional>

#include "idemsim/handler.hpp"
#include "models/common/workload.hpp"
#include "models/kafka/client/producer.hpp"
#include "sim/thread.hpp"

namespace idemsim::kafka {

/// A thread, and the handler with that thread's clients.
struct HandlerThread {
  sim::Thread& thread;
  std::function<Task<Outcome>(const Record&)> listener;
};

/// The process that a consumer runs in.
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

  /// One attempt at the record.
  Task<Outcome> deliver(const HandlerThread& hand, Position position);
  void report_failure(Position position, Error error) const;
  /// Whether the error policy has another attempt after this many.
  bool may_retry(Error error, int attempts) const;
  /// False if the dead letter could not be sent, in which case the record is delivered again.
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
