// The process that works an outbox off, one row at a time. It is no Kafka consumer, and retries a
// row for ever.
#pragma once

#include "models/application/outbox.hpp"
#include "models/application/service_clients.hpp"
#include "models/common/workload.hpp"

namespace idemsim {

class Relay {
 public:
  /// The handler of `services` is called on the payment of the outbox's first entry.
  Relay(Environment& environment, sim::Thread& thread, ServiceClients& services, Outbox& outbox,
        const Workload& workload);

  /// Ends after `stop`, once the row in hand is finished.
  Task<> run();
  void stop();

 private:
  Environment& environment_;
  sim::Thread& thread_;
  ServiceClients& services_;
  Outbox& outbox_;
  const Workload& workload_;
  bool stopping_ = false;
};

}  // namespace idemsim
