// Reads the service's HTTP requests, works out what each one is, and writes the responses.
#pragma once

#include <optional>
#include <string>

#include "idemsim/result.hpp"
#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

struct HttpRequest {
  std::size_t size = 0;
  std::string method;
  /// The path and the query. The scheme and host of a request to a proxy are left out.
  std::string target;
  /// By their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  std::string header(const std::string& name) const;
  /// The method, the target, and the host unless that is idemsim's own, as a story shows them.
  std::string line() const;
  /// The same without the query and the ids.
  std::string shape() const;
};

/// Returns the first request in the bytes, or nothing if it is incomplete. Throws an InputError if
/// the bytes are not plain HTTP.
std::optional<HttpRequest> read_http_request(std::string_view bytes);

/// A request that has neither an effect nor a stub matched nothing.
struct HttpMatch {
  const Effect* effect = nullptr;
  const Stub* stub = nullptr;
  /// For an effect, this is set only if the request names that order and no other.
  std::optional<PaymentId> order;
  std::size_t orders_named = 0;

  bool is_an_unclear_effect() const {
    return effect != nullptr && !effect->from_contract && !order;
  }
};

HttpMatch match_of(TrafficObserver& observer, sim::HostId host, const HttpRequest& request);

/// Finds the payment whose id is the `payment_id` of a JSON object, as the contract has it.
std::optional<PaymentId> payment_in(std::string_view json, const OrderFinder& finder);

using HttpHeaders = std::map<std::string, std::string>;
std::string http_response(const HttpRequest& request, unsigned status, std::string body,
                          const HttpHeaders& headers = {});
/// `order` fills in the placeholders of the effect's own reply.
std::string http_error(const ServiceFile& service, const HttpRequest& request, ErrorKind error,
                       const Placeholders& order = {});
std::string http_not_found(const HttpRequest& request);

}  // namespace idemsim::live
