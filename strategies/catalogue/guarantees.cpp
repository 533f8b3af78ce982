#include "strategies/catalogue/guarantees.hpp"

#include <array>

namespace idemsim::strategies {
namespace {

// clang-format off
constexpr auto declared = std::to_array<Guarantee>({
    {"none", "gateway", Horizon::none,
     "all,-crash,-vanish,-pause,-rewind,-resend,-gateway,-kafka,-reset:kafka,-reset:gateway,"
     "-crash-broker",
     "all,-expire-offsets"},
    {"none", "database", Horizon::none,
     "all,-crash,-vanish,-pause,-rewind,-resend,-database,-kafka,-reset:kafka,"
     "-reset:database,-crash-broker,-failover:database",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"db-unique-key", "gateway", Horizon::none,
     "all,-crash,-vanish,-pause,-database,-gateway,-lose-data:database,-reset:database,"
     "-reset:gateway,-failover:database",
     "all,-expire-offsets"},
    {"db-unique-key", "database", Horizon::none,
     "all",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"db-separate-txn", "gateway", Horizon::none,
     "all,-resend,-lose-data:database,-failover:database",
     "all,-crash,-vanish,-pause,-database,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:database,-reset:gateway,-failover:database,-expire-offsets"},
    {"db-separate-txn", "database", Horizon::none,
     "all,-resend,-lose-data:database",
     "all,-crash,-vanish,-pause,-database,-lose-data:database,-reset:database,"
     "-failover:database,-expire-offsets"},
    {"redis-setnx", "gateway", Horizon::ttl,
     "all,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:gateway,-reset:redis,-restart,-failover:redis,-expire-offsets"},
    {"redis-setnx", "database", Horizon::ttl,
     "all,-redis,-database,-lose-data:redis,-reset:database,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-lose-data:database,-reset:database,-reset:redis,-restart,-failover,"
     "-expire-offsets"},
    {"redis-setnx-no-release", "gateway", Horizon::ttl,
     "all,-resend,-lose-data:redis,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:gateway,-reset:redis,-restart,-failover:redis,-expire-offsets"},
    {"redis-setnx-no-release", "database", Horizon::ttl,
     "all,-resend,-lose-data:redis,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-lose-data:database,-reset:database,-reset:redis,-restart,-failover,"
     "-expire-offsets"},
    {"redis-fail-fast", "gateway", Horizon::ttl,
     "all,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:gateway,-reset:redis,-restart,-failover:redis,-expire-offsets"},
    {"redis-fail-fast", "database", Horizon::ttl,
     "all,-redis,-database,-lose-data:redis,-reset:database,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-lose-data:database,-reset:database,-reset:redis,-restart,-failover,"
     "-expire-offsets"},
    {"redis-bypass", "gateway", Horizon::ttl,
     "all,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,"
     "-slow:redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway,-reset:gateway,"
     "-reset:redis,-restart,-failover:redis,-expire-offsets"},
    {"redis-bypass", "database", Horizon::ttl,
     "all,-redis,-database,-lose-data:redis,-reset:database,-restart,-failover:redis",
     "all,-crash,-vanish,-pause,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,"
     "-slow:redis,-drop:database,-fail:database,-outage:database,-isolate:database,"
     "-lose-data:database,-reset:database,-reset:redis,-restart,-failover,-expire-offsets"},
    {"layered-fail-fast", "gateway", Horizon::ttl,
     "all,-database,-gateway,-lose-data:redis,-lose-data:database,-reset:database,"
     "-reset:gateway,-restart,-failover",
     "all,-crash,-vanish,-pause,-redis,-database,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway,-reset:database,-reset:gateway,-reset:redis,-restart,-failover,"
     "-expire-offsets"},
    {"layered-fail-fast", "database", Horizon::none,
     "all",
     "all,-crash,-vanish,-pause,-redis,-database,-lose-data:database,-reset:database,"
     "-reset:redis,-restart,-failover,-expire-offsets"},
    {"layered-bypass", "gateway", Horizon::ttl,
     "all,-redis,-database,-gateway,-lose-data:redis,-reset:database,-reset:gateway,-restart,"
     "-failover",
     "all,-crash,-vanish,-pause,-database,-drop:redis,-delay:redis,-outage:redis,"
     "-isolate:redis,-slow:redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway,"
     "-reset:database,-reset:gateway,-reset:redis,-restart,-failover,-expire-offsets"},
    {"layered-bypass", "database", Horizon::none,
     "all",
     "all,-crash,-vanish,-pause,-database,-drop:redis,-delay:redis,-outage:redis,"
     "-isolate:redis,-slow:redis,-lose-data:database,-reset:database,-reset:redis,-restart,"
     "-failover,-expire-offsets"},
    {"gateway-key", "gateway", Horizon::key_retention,
     "all,-resend,-lose-data:gateway",
     "all,-expire-offsets"},
    {"gateway-key", "database", Horizon::none,
     "all,-crash,-vanish,-pause,-rewind,-resend,-database,-kafka,-reset:kafka,"
     "-reset:database,-crash-broker,-failover:database",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"inbox", "gateway", Horizon::none,
     "all,-crash,-vanish,-pause,-database,-gateway,-lose-data:database,-reset:database,"
     "-reset:gateway,-failover:database",
     "all,-expire-offsets"},
    {"inbox", "database", Horizon::none,
     "all",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"inbox-gateway-key", "gateway", Horizon::key_retention,
     "all,-lose-data:gateway",
     "all,-expire-offsets"},
    {"inbox-gateway-key", "database", Horizon::none,
     "all,-crash,-vanish,-pause,-database,-kafka,-lose-data:database,-reset:kafka,"
     "-reset:database,-failover:database",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"cached-inbox", "gateway", Horizon::key_retention,
     "all,-lose-data:gateway",
     "all,-expire-offsets"},
    {"cached-inbox", "database", Horizon::none,
     "all",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"redis-lease", "gateway", Horizon::ttl,
     "all,-crash,-vanish,-pause,-redis,-gateway,-lose-data:redis,-reset:gateway,-restart,"
     "-failover:redis",
     "all,-expire-offsets"},
    {"redis-lease", "database", Horizon::ttl,
     "all,-crash,-vanish,-pause,-redis,-database,-lose-data:redis,-reset:database,-restart,"
     "-failover",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"outbox", "gateway", Horizon::key_retention,
     "all,-lose-data:gateway",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"outbox", "database", Horizon::none,
     "all,-crash,-vanish,-database,-lose-data:database,-reset:database,-failover:database,"
     "-deploy",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
    {"claim-and-park", "gateway", Horizon::none,
     "all,-lose-data:database,-failover:database",
     "all,-expire-offsets"},
    {"claim-and-park", "database", Horizon::none,
     "all,-lose-data:database,-failover:database",
     "all,-lose-data:database,-failover:database,-expire-offsets"},
});
// clang-format on

}  // namespace

std::span<const Guarantee> guarantees() { return declared; }

}  // namespace idemsim::strategies
