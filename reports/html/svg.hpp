// Draws into an SVG document. pugixml does the escaping.
#pragma once

#include <string>

#include <pugixml.hpp>

namespace idemsim::reports {

/// The width of one letter in the 12px monospace font of drawing.css.
inline constexpr double letter_width = 7.3;

class Svg {
 public:
  Svg(double width, double height, const std::string& title);

  pugi::xml_node rect(double x, double y, double width, double height, const char* style);
  pugi::xml_node path(const std::string& data, const std::string& style);
  pugi::xml_node text(double x, double y, const std::string& words, const char* style = "");

  /// A page may shrink it to this width, and must scroll it if there is less room.
  void set_least_width(double width);

  /// As a file of its own, with its colours for light and dark.
  std::string file();
  /// On one line, for a page that has those colours.
  std::string fragment() const;

 private:
  pugi::xml_node add(const char* tag, const std::string& style);

  pugi::xml_document document_;
  pugi::xml_node root_;
};

}  // namespace idemsim::reports
