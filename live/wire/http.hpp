// Parses the requests of the gateway's HTTP API, and writes its responses.
#pragma once

#include <optional>
#include <string>

#include "idemsim/result.hpp"

namespace idemsim::live {

struct HttpRequest {
  std::size_t size = 0;
  /// Whether it is POST /charges.
  bool is_a_charge = false;
  std::string idempotency_key;
  std::string body;
};

/// Returns the first request in the bytes, or nothing if it is incomplete. Throws an InputError if
/// the bytes are not HTTP.
std::optional<HttpRequest> read_http_request(std::string_view bytes);

std::string http_answer(std::optional<ErrorKind> error);

}  // namespace idemsim::live
