// A finished result, in any of its formats. A document holds all that any of them shows.
#pragma once

#include <span>
#include <string>

#include "reports/data/json_parts.hpp"

namespace idemsim::reports {

/// `kind` is the command that makes the document. The first format is text.
std::span<const std::string_view> formats_of(std::string_view kind);

std::string render(const Json& document, std::string_view format);

}  // namespace idemsim::reports
