#include "reports/html/page.hpp"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <kainjow/mustache.hpp>

#include "base/require.hpp"
#include "base/text.hpp"
#include "reports/data/result_fields.hpp"
#include "reports/text/figure_text.hpp"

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

}  // namespace

std::string page(std::string_view name, const Json& view, const Json& stories) {
  Data data = data_of(made_printable(view));
  data.set("body", filled(name, data));
  for (const char* part : {"drawing", "style", "story"})
    data.set(part, std::string(text_of(pages(), part)));
  // "<" is escaped, so that a user's text cannot close the <script> element that holds it.
  data.set("stories", boost::replace_all_copy(compact(made_printable(stories)), "<", "\\u003c"));
  return filled("frame", data);
}

Json story_view(const studies::Story& story, const std::string& heading) {
  Json view = encode(story.diagram);
  view.update({{"heading", heading}, {"summary", story.summary}, {"command", story.command}});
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

Json figure_view(const studies::Figure& figure, const studies::Spreads& spreads) {
  return {{"value", median_text(figure, spreads)}, {"range", range_text(figure, spreads)}};
}

}  // namespace idemsim::reports
