#include "reports/html/page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <kainjow/mustache.hpp>

#include "base/require.hpp"
#include "base/text.hpp"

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
  // With no "<", no text can end the script that holds it.
  data.set("stories", boost::replace_all_copy(compact(made_printable(stories)), "<", "\\u003c"));
  return filled("frame", data);
}

Json story_of(const Json& run, const std::string& heading) {
  Json story = run.at("diagram");
  story.update(
      {{"heading", heading}, {"summary", run.at("summary")}, {"command", run.at("command")}});
  return story;
}

}  // namespace idemsim::reports
