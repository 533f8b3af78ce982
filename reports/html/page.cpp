#include "reports/html/page.hpp"

#include <map>
#include <set>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <kainjow/mustache.hpp>

#include "base/require.hpp"
#include "base/text.hpp"
#include "reports/data/result_fields.hpp"
#include "reports/text/figure_text.hpp"
#include "reports/text/outcome_text.hpp"

namespace idemsim::reports {
namespace {

using Data = kainjow::mustache::data;

// Null and empty text are false, so that a section can depend on them.
Data data_of(const Json& json) {
  if (json.is_object() || json.is_array()) {
    Data data(json.is_object() ? Data::type::object : Data::type::list);
    for (const auto& [key, value] : json.items())
      json.is_object() ? data.set(key, data_of(value)) : data.push_back(data_of(value));
    return data;
  }
  if (json.is_null() || (json.is_string() && json.get<std::string>().empty())) return {false};
  if (json.is_boolean()) return {json.get<bool>()};
  return {json.is_string() ? json.get<std::string>() : json.dump()};
}

Json made_printable(Json json) {
  if (json.is_string()) return printable(json.get<std::string>());
  if (!json.is_structured()) return json;
  for (Json& item : json) item = made_printable(std::move(item));
  return json;
}

std::string filled(std::string_view name, const Data& data) {
  kainjow::mustache::mustache form{std::string(text_of(pages(), name))};
  std::string text = form.render(data);
  require(form.is_valid(), "a page's template is well formed");
  return text;
}

// Two scenarios may have the same name, but an address must lead to one story.
Json with_distinct_ids(Json stories) {
  std::set<std::string> taken;
  for (Json& story : stories) {
    std::string id = text_in(story, "id");
    while (!taken.insert(id).second) id += "-again";
    story["id"] = id;
  }
  return stories;
}

// The many stories of a report have most of their steps and states in common. So each of those is
// written once, in `parts`, and a story has its position there. pages/start.js undoes this.
Json with_shared_parts(Json stories) {
  Json parts = Json::array();
  std::map<std::string, std::size_t> positions;
  for (Json& story : stories) {
    for (const char* list : {"steps", "states"}) {
      for (Json& part : story.at(list)) {
        const auto [known, is_new] = positions.try_emplace(compact(part), parts.size());
        if (is_new) parts.push_back(part);
        part = known->second;
      }
    }
  }
  return {{"parts", std::move(parts)}, {"stories", std::move(stories)}};
}

// A class of style.css.
std::string_view style_of(const studies::Outcome& outcome) {
  if (outcome.only_parks()) return "parked";
  if (outcome.verdict != Verdict::violated)
    return outcome.verdict == Verdict::safe && outcome.exercised ? "safe" : "quiet";
  if (outcome.violations == std::vector{Violation::lost_order}) return "lost";
  return outcome.violations == std::vector{Violation::stall} ? "stalled" : "violated";
}

}  // namespace

std::string Page::html() const {
  Data data = data_of(made_printable(view));
  data.set("has_changed_settings", !view.value("changed_settings", Json::array()).empty());
  data.set("body", filled(form, data));
  for (const char* part : {"drawing", "style", "story-style", "story-template", "story",
                           "addresses", "tables", "quiz", "start"})
    data.set(part, std::string(text_of(pages(), part)));
  // "<" is escaped, so that a user's text cannot close the <script> element that holds it.
  data.set("stories", boost::replace_all_copy(
                          compact(with_shared_parts(with_distinct_ids(made_printable(stories)))),
                          "<", "\\u003c"));
  return filled("frame", data);
}

Json Page::parts() const {
  return {{"body", filled(form, data_of(made_printable(view)))},
          {"stories", with_distinct_ids(made_printable(stories))}};
}

Json story_view(const studies::Story& story, const std::string& id, const std::string& heading) {
  Json view = encode(story.diagram);
  view.update(
      {{"id", id}, {"heading", heading}, {"summary", story.summary}, {"command", story.command}});
  if (story.fix) view["fix"] = encode(*story.fix);
  return view;
}

Json lines_view(std::string_view text) {
  Json lines = Json::array();
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string lines_as_html(std::string_view text) {
  std::string html;
  for (const Json& line : lines_view(text))
    html += kainjow::mustache::html_escape(printable(line.get<std::string>())) + "&#10;";
  return html;
}

Json outcome_view(const studies::Outcome& outcome) {
  return {
      {"mark", mark_of(outcome)}, {"style", style_of(outcome)}, {"outcome", outcome_text(outcome)}};
}

Json figure_view(const studies::Figure& figure, const studies::Spreads& spreads) {
  return {{"value", median_text(figure, spreads)}, {"range", range_text(figure, spreads)}};
}

}  // namespace idemsim::reports
