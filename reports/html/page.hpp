// Self-contained HTML pages, from the Mustache templates in pages/.
#pragma once

#include <span>
#include <string>

#include "base/embedded.hpp"
#include "reports/data/json_parts.hpp"

namespace idemsim::reports {

std::span<const Embedded> pages();

/// `view` fills the template, and has the page's `title`. `stories` are for story.js.
std::string page(std::string_view name, const Json& view, const Json& stories = Json::array());

/// What story.js shows of a cell, a run or a lesson, which has `summary`, `command` and `diagram`.
Json story_of(const Json& run, const std::string& heading = "");

std::string comparison_page(const Json& document);
std::string sweep_page(const Json& document);

}  // namespace idemsim::reports
