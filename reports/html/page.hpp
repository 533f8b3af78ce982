// Self-contained HTML pages, from the Mustache templates in pages/.
#pragma once

#include <span>
#include <string>

#include "base/embedded.hpp"
#include "reports/data/json_parts.hpp"
#include "studies/story.hpp"
#include "studies/trials/figures.hpp"

namespace idemsim::reports {

std::span<const Embedded> pages();

/// `view` fills the template, and has the page's `title`. `stories` are for story.js.
std::string page(std::string_view name, const Json& view, const Json& stories = Json::array());

/// An element of `stories`. pages/story.js declares its form.
Json story_view(const studies::Story& story, const std::string& heading = "");
/// A list of lines, for a <pre> element.
Json lines_view(std::string_view text);
/// The same lines, as a template would write them.
std::string lines_as_html(std::string_view text);
/// The median over the seeds, and the range.
Json figure_view(const studies::Figure& figure, const studies::Spreads& spreads);

}  // namespace idemsim::reports
