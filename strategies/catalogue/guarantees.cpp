// One row for each strategy and kind of charge. The first list of faults causes no double charge,
// the second no lost order, and the third no stall. "all,-crash" means every fault except a crash.
// The tests hold each row against `verify` and against random search.
#include "strategies/catalogue/guarantees.hpp"

#include <array>

namespace idemsim::strategies {
namespace {

constexpr bool stalls_on_a_declined_card = true;

// clang-format off
constexpr auto declared = std::to_array<Guarantee>({
    {"none", "gateway", TimeLimit::none,
     "all,-crash,-vanish,-pause,-rewind,-expire-offsets,-resend,-gateway,-kafka,-reset:kafka,"
     "-reset:gateway,-crash-broker",
     "all",
     "all", stalls_on_a_declined_card},
    {"none", "database", TimeLimit::none,
     "all,-crash,-vanish,-pause,-rewind,-expire-offsets,-resend,-database,-kafka,-reset:kafka,"
     "-reset:database,-crash-broker,-failover:database",
     "all,-lose-data:database,-failover:database"},
    {"db-unique-key", "gateway", TimeLimit::none,
     "all,-crash,-vanish,-pause,-database,-gateway,-lose-data:database,-reset:database,"
     "-reset:gateway,-failover:database",
     "all",
     "all", stalls_on_a_declined_card},
    {"db-unique-key", "database", TimeLimit::none,
     "all",
     "all,-lose-data:database,-failover:database"},
    {"db-separate-txn", "gateway", TimeLimit::none,
     "all,-resend,-lose-data:database,-failover:database",
     "all,-crash,-vanish,-pause,-database,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:database,-reset:gateway,-failover:database"},
    {"db-separate-txn", "database", TimeLimit::none,
     "all,-resend,-lose-data:database",
     "all,-crash,-vanish,-pause,-database,-lose-data:database,-reset:database,"
     "-failover:database"},
    {"redis-setnx", "gateway", TimeLimit::ttl,
     "all,-pause,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:gateway,-reset:redis,-restart,-failover:redis",
     "all", stalls_on_a_declined_card},
    {"redis-setnx", "database", TimeLimit::ttl,
     "all,-pause,-redis,-database,-lose-data:redis,-reset:database,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-slow:database,-lose-data:database,-reset:database,-reset:redis,-restart,"
     "-failover"},
    {"redis-setnx-no-release", "gateway", TimeLimit::ttl,
     "all,-resend,-lose-data:redis,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:gateway,-reset:redis,-restart,-failover:redis"},
    {"redis-setnx-no-release", "database", TimeLimit::ttl,
     "all,-resend,-lose-data:redis,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-slow:database,-lose-data:database,-reset:database,-reset:redis,-restart,"
     "-failover"},
    {"redis-fail-fast", "gateway", TimeLimit::ttl,
     "all,-pause,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:gateway,-reset:redis,-restart,-failover:redis",
     "all", stalls_on_a_declined_card},
    {"redis-fail-fast", "database", TimeLimit::ttl,
     "all,-pause,-redis,-database,-lose-data:redis,-reset:database,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-slow:database,-lose-data:database,-reset:database,-reset:redis,-restart,"
     "-failover"},
    {"redis-bypass", "gateway", TimeLimit::ttl,
     "all,-pause,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,"
     "-slow:redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway,-reset:gateway,"
     "-reset:redis,-restart,-failover:redis",
     "all", stalls_on_a_declined_card},
    {"redis-bypass", "database", TimeLimit::ttl,
     "all,-pause,-redis,-database,-lose-data:redis,-reset:database,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,"
     "-slow:redis,-drop:database,-fail:database,-outage:database,-isolate:database,"
     "-slow:database,-lose-data:database,-reset:database,-reset:redis,-restart,-failover"},
    {"layered-fail-fast", "gateway", TimeLimit::ttl,
     "all,-pause,-database,-gateway,-lose-data:redis,-lose-data:database,-reset:database,"
     "-reset:gateway,-restart,-failover",
     "all,-crash,-vanish,-pause,-redis,-database,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:database,-reset:gateway,-reset:redis,-restart,-failover",
     "all", stalls_on_a_declined_card},
    {"layered-fail-fast", "database", TimeLimit::none,
     "all",
     "all,-crash,-vanish,-pause,-redis,-database,-lose-data:database,-reset:database,"
     "-reset:redis,-restart,-failover"},
    {"layered-bypass", "gateway", TimeLimit::ttl,
     "all,-pause,-redis,-database,-gateway,-lose-data:redis,-reset:database,-reset:gateway,-restart,"
     "-failover",
     "all,-crash,-vanish,-pause,-database,-drop:redis,-delay:redis,-outage:redis,"
     "-isolate:redis,-slow:redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway,"
     "-reset:database,-reset:gateway,-reset:redis,-restart,-failover",
     "all", stalls_on_a_declined_card},
    {"layered-bypass", "database", TimeLimit::none,
     "all",
     "all,-crash,-vanish,-pause,-database,-drop:redis,-delay:redis,-outage:redis,"
     "-isolate:redis,-slow:redis,-lose-data:database,-reset:database,-reset:redis,-restart,"
     "-failover"},
    {"gateway-key", "gateway", TimeLimit::key_retention,
     "all,-resend,-lose-data:gateway",
     "all",
     "all,-fail:gateway", stalls_on_a_declined_card},
    {"gateway-key", "database", TimeLimit::none,
     "all,-crash,-vanish,-pause,-rewind,-expire-offsets,-resend,-database,-kafka,-reset:kafka,"
     "-reset:database,-crash-broker,-failover:database",
     "all,-lose-data:database,-failover:database"},
    {"inbox", "gateway", TimeLimit::none,
     "all,-crash,-vanish,-pause,-database,-gateway,-lose-data:database,-reset:database,"
     "-reset:gateway,-failover:database",
     "all",
     "all", stalls_on_a_declined_card},
    {"inbox", "database", TimeLimit::none,
     "all",
     "all,-lose-data:database,-failover:database"},
    {"inbox-gateway-key", "gateway", TimeLimit::key_retention,
     "all,-lose-data:gateway",
     "all",
     "all,-fail:gateway", stalls_on_a_declined_card},
    {"inbox-gateway-key", "database", TimeLimit::none,
     "all,-crash,-vanish,-pause,-database,-kafka,-lose-data:database,-reset:kafka,"
     "-reset:database,-failover:database",
     "all,-lose-data:database,-failover:database"},
    {"cached-inbox", "gateway", TimeLimit::key_retention,
     "all,-lose-data:gateway",
     "all",
     "all,-fail:gateway", stalls_on_a_declined_card},
    {"cached-inbox", "database", TimeLimit::none,
     "all",
     "all,-lose-data:database,-failover:database"},
    {"redis-lease", "gateway", TimeLimit::ttl,
     "all,-crash,-vanish,-pause,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,"
     "-failover:redis",
     "all",
     "all", stalls_on_a_declined_card},
    {"redis-lease", "database", TimeLimit::ttl,
     "all,-crash,-vanish,-pause,-redis,-database,-lose-data:redis,-reset:database,-restart,"
     "-failover",
     "all,-lose-data:database,-failover:database"},
    {"outbox", "gateway", TimeLimit::key_retention,
     "all,-lose-data:gateway",
     "all,-lose-data:database,-failover:database",
     "all,-fail:gateway", stalls_on_a_declined_card},
    {"outbox", "database", TimeLimit::none,
     "all,-crash,-vanish,-pause,-database,-lose-data:database,-reset:database,"
     "-failover:database",
     "all,-lose-data:database,-failover:database"},
    {"claim-and-park", "gateway", TimeLimit::none,
     "all,-lose-data:database,-failover:database",
     "all,-lose-data:database,-failover:database"},
    {"claim-and-park", "database", TimeLimit::none,
     "all,-lose-data:database,-failover:database",
     "all,-lose-data:database,-failover:database"},
});
// clang-format on

}  // namespace

std::span<const Guarantee> guarantees() { return declared; }

}  // namespace idemsim::strategies
