// Where a document goes, and in what format: --out and --format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "reports/data/json_parts.hpp"

namespace idemsim::cli {

inline constexpr Flag out_flag{
    "out", "FILE", "Write the result to a file, in the format that its extension names"};
inline constexpr Flag story_format_flag{
    "format", "FORMAT", "text (the default), json, or the diagram as html, svg or mermaid"};

class Delivery {
 public:
  /// Refuses now what would fail after a long run. `kind` is that of the document.
  Delivery(const Invocation& call, std::string_view kind);

  std::string_view format() const { return format_; }
  void send(const reports::Json& document) const;

 private:
  const Invocation& call_;
  std::optional<harness::Value> path_;
  std::string_view format_;
};

}  // namespace idemsim::cli
