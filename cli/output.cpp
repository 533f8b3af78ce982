#include "cli/output.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "cli/output_file.hpp"
#include "reports/text/comparison_text.hpp"
#include "reports/text/sweep_text.hpp"

namespace idemsim::cli {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 10> extensions{
    {{".txt", "text"},
     {".json", "json"},
     {".html", "html"},
     {".htm", "html"},
     {".md", "markdown"},
     {".csv", "csv"},
     {".xml", "junit"},
     {".sarif", "sarif"},
     {".svg", "svg"},
     {".mmd", "mermaid"}}};

std::string_view format_by_extension(const harness::Value& path, harness::Words formats) {
  std::vector<std::string_view> known;
  for (const auto& [extension, format] : extensions) {
    if (std::ranges::count(formats, format) == 0) continue;
    if (boost::iends_with(path.text, extension)) return format;
    known.push_back(extension);
  }
  path.refuse(
      fmt::format("cannot tell the format from this name; end it in one of {}, or give --format",
                  fmt::join(known, ", ")));
}

std::string first_paragraph_of(const std::string& text) {
  const std::size_t end = text.find("\n\n");
  return end == text.npos ? text : text.substr(0, end + 1);
}

}  // namespace

bool try_to_write(const Invocation& call, const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const InputError& error) {
    call.failed_writes.emplace_back(error.what());
    return false;
  }
}

// A run that is wanted only as a diagram has no text.
std::string verdict_of(const reports::RunDocument& run) {
  return run.story.summary.empty() ? first_paragraph_of(run.text) : hanging("", run.story.summary);
}

std::string verdict_of(const reports::SearchDocument& search) {
  return first_paragraph_of(search.text);
}

std::string verdict_of(const reports::VerifyDocument& verification) {
  return hanging("", verification.result.summary);
}

std::string verdict_of(const studies::Comparison& comparison) {
  std::string text;
  for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge) {
    text += hanging(fmt::format("{}: ", reports::charge_heading(comparison.charges[charge]).kind),
                    reports::best_sentence(comparison, charge));
  }
  return text;
}

std::string verdict_of(const studies::Sweep& sweep) {
  std::string text;
  for (const std::string& change : reports::turning_points(sweep)) text += hanging("At ", change);
  return text;
}

Output::Output(const Invocation& call, const std::vector<std::string_view>& formats)
    : call_(call), path_(call.value("out")) {
  format_ =
      path_ && !call.has("format") ? format_by_extension(*path_, formats) : call.format(formats);
  if (!path_) return;
  for (const std::string& input : call.operands) refuse_to_overwrite(path_->text, input);
  for (const char* flag : {"config", "env-file", "strategy", "db"}) {
    for (const harness::Value& input : call.values(flag))
      refuse_to_overwrite(path_->text, input.text);
  }
  require_a_folder_for(path_->text);
}

// The verdict goes to standard error, because the file may be /dev/stdout.
void Output::stream(const TextWriter& write, const std::string& verdict,
                    const std::function<std::string()>& whole_text) const {
  if (!path_) return write([this](std::string_view piece) { call_.out << piece; });
  if (try_to_write(call_, [&] { write_whole_file(path_->text, write); })) {
    call_.err << verdict << "Wrote " << printable(path_->text) << '\n';
    return;
  }
  const std::string text = whole_text ? whole_text() : "";
  call_.out << (text.empty() ? verdict : text) << std::flush;
}

}  // namespace idemsim::cli
