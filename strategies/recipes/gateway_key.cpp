// The strategy gateway-key: the consumer keeps no record of what it has charged.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// Leaves deduplication to the gateway's Idempotency-Key.
Task<Outcome> gateway_key(Services& io, const Record& record, const Options& options) {
  co_return ack_or_error(co_await io.charge(record, key_of(record, options)));
}

}  // namespace idemsim::strategies
