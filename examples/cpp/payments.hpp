#pragma once

#include <idemsim/handler.hpp>

namespace payments {

/// Looks for a receipt, charges, and writes the receipt.
idemsim::Task<idemsim::Outcome> check_then_charge(idemsim::Services& io,
                                                  const idemsim::Record& record);

/// The same, and the gateway is given the order's id as its idempotency key.
idemsim::Task<idemsim::Outcome> charge_with_key(idemsim::Services& io,
                                                const idemsim::Record& record);

}  // namespace payments
