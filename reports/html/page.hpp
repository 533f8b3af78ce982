// Self-contained HTML pages, from the Mustache templates in pages/.
#pragma once

#include <span>
#include <string>

#include "base/embedded.hpp"
#include "reports/data/json_parts.hpp"
#include "studies/story.hpp"
#include "studies/trials/trial_result.hpp"

namespace idemsim::reports {

std::span<const Embedded> pages();

struct Page {
  /// The name of the template.
  std::string_view form;
  /// It fills the template, and has the page's `title` and any `changed_settings`.
  Json view;
  /// For story.js.
  Json stories = Json::array();

  /// The whole file.
  std::string html() const;
  /// Only the filled template and the stories, for a page that is open already.
  Json parts() const;
};

/// An element of `stories`. pages/story.js declares its form. `id` is its part of the address.
Json story_view(const studies::Story& story, const std::string& id,
                const std::string& heading = "");
/// A list of lines, for a <pre> element.
Json lines_view(std::string_view text);
/// The same lines, as a template would write them.
std::string lines_as_html(std::string_view text);
/// The mark, the style and the words of a cell.
Json outcome_view(const studies::Outcome& outcome);
/// The median over the seeds, and the range.
Json figure_view(const studies::Figure& figure, const studies::Spreads& spreads);

}  // namespace idemsim::reports
