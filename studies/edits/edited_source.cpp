#include "studies/edits/edited_source.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"

namespace idemsim::studies {
namespace {

constexpr std::size_t lines_of_context = 3;

// Each keeps its line break.
std::vector<std::string_view> lines_with_their_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

struct DiffLine {
  char mark = ' ';
  std::string_view text;
};

std::string hunk_of(const std::vector<DiffLine>& lines, std::size_t first, std::size_t end) {
  const auto range_without = [&](char mark) {
    const auto count = [&](std::size_t from, std::size_t to) {
      return std::count_if(lines.begin() + static_cast<std::ptrdiff_t>(from),
                           lines.begin() + static_cast<std::ptrdiff_t>(to),
                           [mark](const DiffLine& line) { return line.mark != mark; });
    };
    return fmt::format("{},{}", count(0, first) + 1, count(first, end));
  };
  std::string hunk = fmt::format("@@ -{} +{} @@\n", range_without('+'), range_without('-'));
  for (std::size_t place = first; place < end; ++place) {
    hunk.append(1, lines[place].mark).append(lines[place].text);
    if (!hunk.ends_with('\n')) hunk += "\n\\ No newline at end of file\n";
  }
  return hunk;
}

}  // namespace

EditedSource::EditedSource(std::string original)
    : original_(std::move(original)),
      text_(original_),
      origins_(lines_with_their_ends(text_).size()) {
  std::iota(origins_.begin(), origins_.end(), 1);
}

EditedSource EditedSource::with(std::vector<Replacement> replacements) const {
  std::ranges::stable_sort(replacements, {}, &Replacement::offset);
  EditedSource edited = *this;
  for (const auto& [offset, length, text] : std::views::reverse(replacements))
    edited.text_.replace(offset, length, text);

  // A line is kept if it stands, whole, at the place to which its start has moved.
  const std::vector<std::string_view> old_lines = lines_with_their_ends(text_);
  const std::vector<std::string_view> new_lines = lines_with_their_ends(edited.text_);
  edited.origins_.assign(new_lines.size(), 0);
  for (std::size_t number = 0; number < old_lines.size(); ++number) {
    const auto start = static_cast<std::size_t>(old_lines[number].data() - text_.data());
    std::size_t moved = start;
    bool is_replaced = false;
    for (const auto& [offset, length, text] : replacements) {
      if (offset + length <= start) moved += text.size() - length;
      is_replaced |= offset <= start && start < offset + length;
    }
    if (is_replaced) continue;
    const auto found =
        std::ranges::find(new_lines, edited.text_.data() + moved, &std::string_view::data);
    if (found != new_lines.end() && *found == old_lines[number])
      edited.origins_[static_cast<std::size_t>(found - new_lines.begin())] = origins_[number];
  }
  return edited;
}

std::size_t EditedSource::changed_lines() const {
  const auto added = static_cast<std::size_t>(std::ranges::count(origins_, 0U));
  return added + lines_with_their_ends(original_).size() - (origins_.size() - added);
}

std::string EditedSource::diff(const std::string& path) const {
  const std::vector<std::string_view> old_lines = lines_with_their_ends(original_);
  const std::vector<std::string_view> new_lines = lines_with_their_ends(text_);
  std::vector<DiffLine> lines;
  std::size_t old_done = 0;
  for (std::size_t number = 0; number <= new_lines.size(); ++number) {
    // What is removed comes before what takes its place.
    const auto next_kept =
        std::find_if(origins_.begin() + static_cast<std::ptrdiff_t>(number), origins_.end(),
                     [](std::size_t origin) { return origin != 0; });
    const std::size_t removed_up_to =
        next_kept != origins_.end() ? *next_kept - 1 : old_lines.size();
    while (old_done < removed_up_to) lines.push_back({'-', old_lines[old_done++]});
    if (number == new_lines.size()) break;
    lines.push_back({origins_[number] != 0 ? ' ' : '+', new_lines[number]});
    if (origins_[number] != 0) ++old_done;
  }

  std::string text = fmt::format("--- {0}\n+++ {0}\n", printable(path));
  std::size_t first = 0;
  std::size_t end = 0;
  for (std::size_t place = 0; place < lines.size(); ++place) {
    if (lines[place].mark == ' ') continue;
    const std::size_t from = place - std::min(place, lines_of_context);
    if (from > end && end > 0) text += hunk_of(lines, first, end);
    if (from > end) first = from;
    end = std::min(place + 1 + lines_of_context, lines.size());
  }
  return end > 0 ? text + hunk_of(lines, first, end) : "";
}

}  // namespace idemsim::studies
