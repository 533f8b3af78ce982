// Searches and explanations, for other programs. docs/results.md lists the fields.
#pragma once

#include <span>
#include <string>

#include "reports/story/deliveries.hpp"
#include "reports/text/search_text.hpp"
#include "studies/explain.hpp"

namespace idemsim::reports {

std::string search_json(const harness::Exploration& exploration, std::span<const Exhibit> exhibits);
std::string explanation_json(const harness::Explanation& explanation, const std::string& source,
                             const Deliveries& deliveries);

}  // namespace idemsim::reports
