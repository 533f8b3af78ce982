// A handler's source after some edits. It knows which of its lines are still the user's own, and so
// can be shown as a diff.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace idemsim::studies {

struct Replacement {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
};

class EditedSource {
 public:
  explicit EditedSource(std::string original);

  const std::string& text() const { return text_; }
  /// The replacements must not overlap. Insertions at one offset keep their order.
  EditedSource with(std::vector<Replacement> replacements) const;
  /// How many lines of the diff are added or removed ones.
  std::size_t changed_lines() const;
  /// In the unified format that `patch` reads.
  std::string diff(const std::string& path) const;

 private:
  std::string original_;
  std::string text_;
  /// For each line of `text_`: the number of that line in the original, or zero if it is new.
  std::vector<std::size_t> origins_;
};

}  // namespace idemsim::studies
