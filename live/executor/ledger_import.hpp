// Brings into the ledger what the real servers hold: charge rows, parked orders and dead letters.
#pragma once

#include "live/proxy/traffic_observer.hpp"
#include "live/servers/kafka_client.hpp"
#include "live/servers/servers.hpp"

namespace idemsim::live {

/// `by` is the consumer that most likely wrote them. False while a table is locked.
bool import_database_rows(harness::World& world, Postgres& database, sim::HostId by);
void import_dead_letters(harness::World& world, KafkaClient& kafka_client, sim::HostId by);

}  // namespace idemsim::live
