// The gateway's HTTP API, as bytes.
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

/// The first among the bytes, once it is all there. What is not HTTP is an InputError.
std::optional<HttpRequest> read_http_request(std::string_view bytes);

std::string http_answer(std::optional<ErrorKind> error);

}  // namespace idemsim::live
