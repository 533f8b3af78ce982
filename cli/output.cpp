#include "cli/output.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "cli/output_file.hpp"

namespace idemsim::cli {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 9> extensions{
    {{".txt", "text"},
     {".json", "json"},
     {".html", "html"},
     {".htm", "html"},
     {".md", "markdown"},
     {".csv", "csv"},
     {".xml", "junit"},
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

}  // namespace

Output::Output(const Invocation& call, const std::vector<std::string_view>& formats)
    : call_(call), path_(call.value("out")) {
  format_ =
      path_ && !call.has("format") ? format_by_extension(*path_, formats) : call.format(formats);
  if (!path_) return;
  for (const std::string& input : call.operands) refuse_to_overwrite(path_->text, input);
  for (const char* flag : {"config", "strategy", "db"}) {
    for (const harness::Value& input : call.values(flag))
      refuse_to_overwrite(path_->text, input.text);
  }
  require_a_folder_for(path_->text);
}

void Output::stream(const TextWriter& write) const {
  if (path_) return write_whole_file(path_->text, write);
  write([this](std::string_view piece) { call_.out << piece; });
}

}  // namespace idemsim::cli
