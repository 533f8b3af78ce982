#include "live/stacks/thread_dump.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <sstream>

namespace idemsim::live {
namespace {

int line_number_in(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::max(number, 0);
}

// Such as "\tat com.acme.Listener.on(Listener.java:42)". A module's name may come before the
// file's. A class that was generated at run time, or compiled without debug information, has no
// line.
std::optional<Frame> jvm_frame_in(std::string_view line) {
  constexpr std::string_view lead = "\tat ";
  const std::size_t bracket = line.rfind('(');
  if (!line.starts_with(lead) || bracket == line.npos || !line.ends_with(')')) return std::nullopt;
  Frame frame{.function = std::string(line.substr(lead.size(), bracket - lead.size()))};
  const std::string top_level_class = top_level_class_of(frame);
  std::string_view place = line.substr(bracket + 1);
  place.remove_prefix(place.rfind('/') + 1);
  const std::size_t colon = place.find(':');
  if (colon == place.npos || frame.function.find("$$") != std::string::npos) {
    frame.file = top_level_class + ".java";
    return frame;
  }
  frame.file = top_level_class.substr(0, top_level_class.rfind('/') + 1);
  frame.file += place.substr(0, colon);
  frame.line = line_number_in(place.substr(colon + 1));
  return frame;
}

// Such as `  File "/app/listener.py", line 42 in handle`.
std::optional<Frame> python_frame_in(std::string_view line) {
  constexpr std::string_view lead = "  File \"";
  constexpr std::string_view before_the_line = "\", line ";
  constexpr std::string_view before_the_function = " in ";
  if (!line.starts_with(lead)) return std::nullopt;
  const std::size_t file_end = line.find(before_the_line, lead.size());
  const std::size_t function = line.find(before_the_function, file_end);
  // The traceback of an exception has a comma after the line's number.
  if (function == line.npos || line[function - 1] == ',') return std::nullopt;
  return Frame{.function = std::string(line.substr(function + before_the_function.size())),
               .file = std::string(line.substr(lead.size(), file_end - lead.size())),
               .line = line_number_in(line.substr(file_end + before_the_line.size()))};
}

// In both kinds of dump, a heading begins a thread's stack and an empty line ends it.
std::vector<Stack> stacks_in_dump(std::string_view dump, bool (*is_a_heading)(std::string_view),
                                  std::optional<Frame> (*frame_in)(std::string_view)) {
  std::vector<Stack> stacks;
  bool is_in_a_stack = false;
  std::istringstream lines{std::string(dump)};
  for (std::string line; std::getline(lines, line);) {
    if (is_a_heading(line)) stacks.emplace_back();
    is_in_a_stack = is_a_heading(line) || (is_in_a_stack && !line.empty());
    if (!is_in_a_stack) continue;
    if (std::optional<Frame> frame = frame_in(line)) stacks.back().push_back(std::move(*frame));
  }
  std::erase(stacks, Stack());
  return stacks;
}

}  // namespace

std::string top_level_class_of(const Frame& frame) {
  std::string name =
      frame.function.substr(0, std::min(frame.function.find('$'), frame.function.rfind('.')));
  std::ranges::replace(name, '.', '/');
  return name;
}

std::vector<Stack> stacks_in_jvm_dump(std::string_view dump) {
  const auto is_a_heading = [](std::string_view line) {
    return line.starts_with('"') && line.find(" tid=") != line.npos;
  };
  return stacks_in_dump(dump, is_a_heading, jvm_frame_in);
}

std::vector<Stack> stacks_in_python_dump(std::string_view dump) {
  const auto is_a_heading = [](std::string_view line) {
    return line.ends_with("(most recent call first):");
  };
  return stacks_in_dump(dump, is_a_heading, python_frame_in);
}

}  // namespace idemsim::live
