// The strategy none, which charges every record without checking for duplicates.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

Task<Outcome> none(Services& io, const Record& record, const Options& options) {
  co_return ack_or_error(co_await io.charge(record, gateway_key_of(record, options)));
}

}  // namespace idemsim::strategies
