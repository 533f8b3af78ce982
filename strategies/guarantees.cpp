#include "strategies/guarantees.hpp"

#include <array>

namespace idemsim::strategies {
namespace {

// clang-format off
constexpr auto table = std::to_array<Guarantee>({
    {"none", "gateway", Horizon::none,
     "all,-crash,-pause,-rewind,-resend,-gateway,-kafka",
     "all"},
    {"none", "database", Horizon::none,
     "all,-crash,-pause,-rewind,-resend,-database,-kafka",
     "all,-lose-data:database"},
    {"db-unique-key", "gateway", Horizon::none,
     "all,-crash,-pause,-database,-gateway,-lose-data:database",
     "all"},
    {"db-unique-key", "database", Horizon::none,
     "all",
     "all,-lose-data:database"},
    {"db-separate-txn", "gateway", Horizon::none,
     "all,-resend,-lose-data:database",
     "all,-crash,-pause,-database,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway"},
    {"db-separate-txn", "database", Horizon::none,
     "all,-resend,-lose-data:database",
     "all,-crash,-pause,-database,-lose-data:database"},
    {"redis-setnx", "gateway", Horizon::ttl,
     "all,-redis,-gateway,-lose-data:redis",
     "all,-crash,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway"},
    {"redis-setnx", "database", Horizon::ttl,
     "all,-redis,-database,-lose-data:redis",
     "all,-crash,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-lose-data:database"},
    {"redis-setnx-no-release", "gateway", Horizon::ttl,
     "all,-resend,-lose-data:redis",
     "all,-crash,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway"},
    {"redis-setnx-no-release", "database", Horizon::ttl,
     "all,-resend,-lose-data:redis",
     "all,-crash,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-lose-data:database"},
    {"redis-fail-fast", "gateway", Horizon::ttl,
     "all,-redis,-gateway,-lose-data:redis",
     "all,-crash,-pause,-redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway"},
    {"redis-fail-fast", "database", Horizon::ttl,
     "all,-redis,-database,-lose-data:redis",
     "all,-crash,-pause,-redis,-drop:database,-fail:database,-outage:database,"
     "-isolate:database,-lose-data:database"},
    {"redis-bypass", "gateway", Horizon::ttl,
     "all,-redis,-gateway,-lose-data:redis",
     "all,-crash,-pause,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,-slow:redis,"
     "-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway"},
    {"redis-bypass", "database", Horizon::ttl,
     "all,-redis,-database,-lose-data:redis",
     "all,-crash,-pause,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,-slow:redis,"
     "-drop:database,-fail:database,-outage:database,-isolate:database,-lose-data:database"},
    {"layered-fail-fast", "gateway", Horizon::ttl,
     "all,-database,-gateway,-lose-data:redis,-lose-data:database",
     "all,-crash,-pause,-redis,-database,-drop:gateway,-fail:gateway,-outage:gateway,"
     "-isolate:gateway"},
    {"layered-fail-fast", "database", Horizon::none,
     "all",
     "all,-crash,-pause,-redis,-database,-lose-data:database"},
    {"layered-bypass", "gateway", Horizon::ttl,
     "all,-redis,-database,-gateway,-lose-data:redis",
     "all,-crash,-pause,-database,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,"
     "-slow:redis,-drop:gateway,-fail:gateway,-outage:gateway,-isolate:gateway"},
    {"layered-bypass", "database", Horizon::none,
     "all",
     "all,-crash,-pause,-database,-drop:redis,-delay:redis,-outage:redis,-isolate:redis,"
     "-slow:redis,-lose-data:database"},
    {"gateway-key", "gateway", Horizon::key_retention,
     "all,-resend,-lose-data:gateway",
     "all"},
    {"gateway-key", "database", Horizon::none,
     "all,-crash,-pause,-rewind,-resend,-database,-kafka",
     "all,-lose-data:database"},
    {"inbox", "gateway", Horizon::none,
     "all,-crash,-pause,-database,-gateway,-lose-data:database",
     "all"},
    {"inbox", "database", Horizon::none,
     "all",
     "all,-lose-data:database"},
    {"inbox-gateway-key", "gateway", Horizon::key_retention,
     "all,-lose-data:gateway",
     "all"},
    {"inbox-gateway-key", "database", Horizon::none,
     "all,-crash,-pause,-database,-kafka,-lose-data:database",
     "all,-lose-data:database"},
    {"cached-inbox", "gateway", Horizon::key_retention,
     "all,-lose-data:gateway",
     "all"},
    {"cached-inbox", "database", Horizon::none,
     "all",
     "all,-lose-data:database"},
    {"redis-lease", "gateway", Horizon::ttl,
     "all,-crash,-pause,-redis,-gateway,-lose-data:redis",
     "all"},
    {"redis-lease", "database", Horizon::ttl,
     "all,-crash,-pause,-redis,-database,-lose-data:redis",
     "all,-lose-data:database"},
    {"outbox", "gateway", Horizon::key_retention,
     "all,-lose-data:gateway",
     "all,-lose-data:database"},
    {"outbox", "database", Horizon::none,
     "all,-crash,-database,-lose-data:database",
     "all,-lose-data:database"},
    {"claim-and-park", "gateway", Horizon::none,
     "all,-lose-data:database",
     "all"},
    {"claim-and-park", "database", Horizon::none,
     "all,-lose-data:database",
     "all,-lose-data:database"},
});
// clang-format on

}  // namespace

std::span<const Guarantee> guarantees() { return table; }

}  // namespace idemsim::strategies
