// Results as Markdown, for a pull request, and as CSV, for a spreadsheet.
#pragma once

#include <string>

#include "reports/data/json_parts.hpp"

namespace idemsim::reports {

/// It stays within the 65,536 characters of a comment on GitHub, and says so if it had to be cut.
std::string comparison_markdown(const Json& document);
std::string sweep_markdown(const Json& document);

/// A row for each cell or point.
std::string comparison_csv(const Json& document);
std::string sweep_csv(const Json& document);

}  // namespace idemsim::reports
