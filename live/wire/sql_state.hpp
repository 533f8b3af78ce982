// PostgreSQL's codes for the errors that the model has.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "idemsim/result.hpp"

namespace idemsim::live {

inline constexpr auto sql_states = std::to_array<std::pair<std::string_view, ErrorKind>>(
    {{"53000", ErrorKind::unavailable},
     {"25006", ErrorKind::read_only},
     {"23505", ErrorKind::duplicate_key},
     {"25P02", ErrorKind::transaction_aborted},
     {"55P03", ErrorKind::lock_timeout},
     {"57014", ErrorKind::statement_timeout},
     {"40P01", ErrorKind::deadlock}});

inline ErrorKind error_of_state(std::string_view state) {
  for (const auto& [code, error] : sql_states) {
    if (code == state) return error;
  }
  return ErrorKind::invalid_request;
}

}  // namespace idemsim::live
