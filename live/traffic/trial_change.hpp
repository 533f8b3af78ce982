// A change to the service that the proxies make on its behalf, to try a fix.
#pragma once

#include <string>

#include "idemsim/time.hpp"

namespace idemsim::live {

struct TrialChange {
  /// Each request of the HTTP effect of this name gets an idempotency key that is made from its
  /// order's id, in place of any that it has.
  std::string effect_with_a_key;
  /// A connection on which a call gets no reply is closed after this time.
  Timeout timeout;
};

}  // namespace idemsim::live
