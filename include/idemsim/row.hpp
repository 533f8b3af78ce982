#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace idemsim {

/// The named text fields of a database row: `Row("status", "PENDING").with("since", "12")`.
/// There is no braced form, because g++ 12 cannot compile one inside a co_await.
class Row {
 public:
  using Field = std::pair<std::string, std::string>;

  Row() = default;
  Row(std::string name, std::string value) { set(std::move(name), std::move(value)); }

  Row with(std::string name, std::string value) && {
    set(std::move(name), std::move(value));
    return std::move(*this);
  }

  void set(std::string name, std::string value) {
    const auto found = std::ranges::find(fields_, name, &Field::first);
    if (found == fields_.end()) {
      fields_.emplace_back(std::move(name), std::move(value));
    } else {
      found->second = std::move(value);
    }
  }

  /// Returns an empty string if the row has no such field.
  std::string_view get(std::string_view name) const {
    const auto found = std::ranges::find(fields_, name, &Field::first);
    return found == fields_.end() ? std::string_view() : found->second;
  }

  const std::vector<Field>& fields() const { return fields_; }

  friend bool operator==(const Row&, const Row&) = default;

 private:
  std::vector<Field> fields_;
};

}  // namespace idemsim
