#pragma once

#include <idemsim/handler.hpp>

namespace payments {

/// Charges the order unless it has a receipt, and then writes the receipt. A crash between the
/// charge and the write causes a double charge.
idemsim::Task<idemsim::Outcome> check_then_charge(idemsim::Services& io,
                                                  const idemsim::Record& record);

/// Does the same, but sends the order's id to the gateway as an idempotency key.
idemsim::Task<idemsim::Outcome> charge_with_key(idemsim::Services& io,
                                                const idemsim::Record& record);

}  // namespace payments
