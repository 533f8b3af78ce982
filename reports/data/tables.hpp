// Results as Markdown, for a pull request, and as CSV, for a spreadsheet.
#pragma once

#include <string>

#include "reports/documents/verify_document.hpp"
#include "studies/compare/comparison.hpp"
#include "studies/sweep.hpp"

namespace idemsim::reports {

/// The text fits the 65,536 characters of a GitHub comment, and says so if it had to be cut.
std::string comparison_markdown(const studies::Comparison& comparison);
std::string sweep_markdown(const studies::Sweep& sweep);

/// Only the first three findings have their timelines, to keep a comment short.
std::string verify_markdown(const VerifyDocument& document);

/// A row for each cell or point.
std::string comparison_csv(const studies::Comparison& comparison);
std::string sweep_csv(const studies::Sweep& sweep);

}  // namespace idemsim::reports
