// Where a result goes, and in what format: --out and --format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "reports/documents/formats.hpp"

namespace idemsim::cli {

inline constexpr Flag out_flag{
    "out", "FILE", "Write the result to a file, in the format that its extension names"};
inline constexpr Flag story_format_flag{
    "format", "FORMAT", "text (the default), json, or the diagram as html, svg or mermaid"};

/// Runs `write`, and returns false if that throws an InputError. The error is reported when the
/// command ends, so that a full disk does not cost a verdict that took long to reach.
bool try_to_write(const Invocation& call, const std::function<void()>& write);

/// What each kind of result comes to, in a few lines.
std::string verdict_of(const reports::RunDocument& run);
std::string verdict_of(const reports::SearchDocument& search);
std::string verdict_of(const reports::VerifyDocument& verification);
std::string verdict_of(const studies::Comparison& comparison);
std::string verdict_of(const studies::Sweep& sweep);

class Output {
 public:
  /// Checks the format and the path now, so that a mistake is not found only after a long run.
  Output(const Invocation& call, const std::vector<std::string_view>& formats);

  std::string_view format() const { return format_; }

  template <class Result>
  void write(const Result& result) const {
    const std::string text = reports::render(result, format_);
    stream(writer_of(text), verdict_of(result),
           [&result] { return reports::render(result, "text"); });
  }
  /// Writes a text that is already in the chosen format. With --out, the console gets `verdict`, or
  /// else `whole_text()` if the file cannot be written.
  void stream(const TextWriter& write, const std::string& verdict,
              const std::function<std::string()>& whole_text = nullptr) const;

 private:
  const Invocation& call_;
  std::optional<harness::Value> path_;
  std::string_view format_;
};

}  // namespace idemsim::cli
