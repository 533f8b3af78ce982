#pragma once

#include <string_view>

#include "strategies/lua/handler.hpp"

namespace idemsim::strategies::lua {

/// Refuses a comparison such as `err.kind == "duplicate_key"`, which would quietly never hold. Only
/// the names that a pcall's error is assigned to are looked at.
void check_error_names(std::string_view source, const Spelling& spelling);

}  // namespace idemsim::strategies::lua
