// A unit of a search, in the form in which the store keeps it.
#pragma once

#include <string>

#include "harness/search/search_unit.hpp"

namespace idemsim::harness {

std::string encode(const SearchUnit& unit);
SearchUnit decode_search_unit(const std::string& text);

}  // namespace idemsim::harness
