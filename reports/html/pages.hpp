// The HTML pages. Each is one file that loads nothing else.
#pragma once

#include <string>

#include "base/text.hpp"
#include "reports/documents/documents.hpp"
#include "reports/documents/verify_document.hpp"
#include "studies/compare/comparison.hpp"
#include "studies/story.hpp"
#include "studies/sweep.hpp"

namespace idemsim::reports {

/// The comparison must have its `details`.
std::string comparison_page(const studies::Comparison& comparison);
std::string sweep_page(const studies::Sweep& sweep);
/// `text` writes the report that a terminal would show, in whole lines, in place of `run.text`.
void write_run_page(const RunDocument& run, const TextWriter& text, const TextSink& out);
/// The document must have its diagrams.
std::string verify_page(const VerifyDocument& document);
struct Page;
Page page_of(const VerifyDocument& document);
/// Runs every experiment of every lesson.
std::string lessons_page();

}  // namespace idemsim::reports
