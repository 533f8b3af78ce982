// Tells the TrafficObserver which records a service sends, and where the broker has put them.
#pragma once

#include "live/wire/kafka_messages.hpp"
#include "live/wire/protocol.hpp"

namespace idemsim::live {

/// Adds a call to the exchange for each topic of the Produce request.
void observe_produce_request(TrafficObserver& observer, sim::HostId host, Exchange& exchange);
void observe_produce_response(TrafficObserver& observer, sim::HostId host, const Exchange& exchange,
                              std::string_view response);
/// A record that was sent with acks=0 shows its offset only when it is fetched.
void observe_fetched_batch(TrafficObserver& observer, sim::HostId host, const std::string& topic,
                           const FetchedBatch& batch);

}  // namespace idemsim::live
