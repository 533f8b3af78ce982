// The bodies with which Stripe's API v1 answers (https://docs.stripe.com/api). An SDK reads them to
// choose its class or its exception. The keys themselves are the gateway model's.
#pragma once

#include <string>

#include "live/wire/http.hpp"

namespace idemsim::live {

inline bool is_for_stripe(const HttpRequest& request) {
  return request.header("host") == "api.stripe.com";
}

/// The object that the request has created or changed. A new one's id ends with `id`. It has
/// `amount` unless the request names one.
std::string stripe_object(const HttpRequest& request, const std::string& id, Cents amount);
std::string stripe_error(ErrorKind error);

}  // namespace idemsim::live
