// Searches and explanations, for other programs. docs/reference/results.md lists the fields.
#pragma once

#include <span>
#include <string>

#include "reports/story/deliveries.hpp"
#include "reports/text/search_text.hpp"
#include "studies/explain.hpp"

namespace idemsim::reports {

std::string search_json(const studies::Exploration& exploration,
                        std::span<const CounterexampleStory> stories);
std::string explanation_json(const studies::Explanation& explanation, const std::string& source,
                             const Deliveries& deliveries);

}  // namespace idemsim::reports
