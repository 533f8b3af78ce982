// Models a relay: an application whose handler gets the new rows of a table, one at a time. A
// relay is not a Kafka consumer, and it retries a failing row without limit.
#pragma once

#include "models/application/outbox.hpp"
#include "models/application/service_clients.hpp"
#include "models/common/workload.hpp"

namespace idemsim {

class Relay {
 public:
  /// The relay calls the handler of `services` with the payment of the oldest row in the outbox. It
  /// sends with the producer settings of `subscription`.
  Relay(kafka::Subscription& subscription, sim::Thread& thread, ServiceClients& services,
        Outbox& outbox, const Workload& workload);

  /// Runs until `stop` has been called and the current row is finished.
  Task<> run();
  void stop();

  /// The outbox is no part of this: a run has no digest while a row waits there.
  void add_to(sim::StateDigest& digest) const {
    // A process that is stopping has no digest.
    digest.leave_out(context_, stopping_);
    publisher_.add_to(digest);
  }

 private:
  Environment& environment_;
  sim::Thread& thread_;
  ServiceClients& services_;
  Outbox& outbox_;
  const Workload& workload_;
  kafka::ClientContext context_;
  kafka::Publisher publisher_;
  bool stopping_ = false;
};

}  // namespace idemsim
