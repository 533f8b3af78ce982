#include "reports/html/svg.hpp"

#include <sstream>

#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/html/page.hpp"

namespace idemsim::reports {
namespace {

void set(pugi::xml_node node, const char* name, double value) {
  node.append_attribute(name) = fmt::format("{:.0f}", value).c_str();
}

}  // namespace

Svg::Svg(double width, double height, const std::string& title)
    : root_(document_.append_child("svg")) {
  root_.append_attribute("xmlns") = "http://www.w3.org/2000/svg";
  root_.append_attribute("viewBox") = fmt::format("0 0 {:.0f} {:.0f}", width, height).c_str();
  root_.append_attribute("role") = "img";
  set(root_, "width", width);
  root_.append_child("title").text() = printable(title).c_str();
  rect(0, 0, width, height, "paper");
}

pugi::xml_node Svg::add(const char* tag, const std::string& style) {
  pugi::xml_node node = root_.append_child(tag);
  if (!style.empty()) node.append_attribute("class") = style.c_str();
  return node;
}

pugi::xml_node Svg::rect(double x, double y, double width, double height, const char* style) {
  const pugi::xml_node node = add("rect", style);
  set(node, "x", x);
  set(node, "y", y);
  set(node, "width", width);
  set(node, "height", height);
  return node;
}

pugi::xml_node Svg::path(const std::string& data, const std::string& style) {
  pugi::xml_node node = add("path", style);
  node.append_attribute("d") = data.c_str();
  return node;
}

pugi::xml_node Svg::text(double x, double y, const std::string& words, const char* style) {
  const pugi::xml_node node = add("text", style);
  set(node, "x", x);
  set(node, "y", y);
  node.text() = printable(words).c_str();
  return node;
}

void Svg::set_least_width(double width) {
  root_.append_attribute("style") = fmt::format("min-width: {:.0f}px", width).c_str();
}

std::string Svg::file() {
  root_.insert_child_after("style", root_.first_child()).text() =
      std::string(text_of(pages(), "drawing")).c_str();
  std::ostringstream out;
  document_.save(out, " ");
  return out.str();
}

std::string Svg::fragment() const {
  std::ostringstream out;
  document_.save(
      out, "", pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return out.str();
}

}  // namespace idemsim::reports
