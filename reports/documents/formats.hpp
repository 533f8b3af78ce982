// The formats that each kind of result can be written in.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/require.hpp"
#include "reports/documents/documents.hpp"
#include "reports/documents/verify_document.hpp"
#include "studies/compare/comparison.hpp"
#include "studies/sweep.hpp"

namespace idemsim::reports {

template <class Result>
struct Format {
  /// The value of --format.
  std::string_view name;
  std::string (*render)(const Result&);
};

/// The first format is the default.
template <class Result>
std::span<const Format<Result>> formats_of();
template <>
std::span<const Format<studies::Comparison>> formats_of();
template <>
std::span<const Format<studies::Sweep>> formats_of();
template <>
std::span<const Format<RunDocument>> formats_of();
template <>
std::span<const Format<SearchDocument>> formats_of();
template <>
std::span<const Format<VerifyDocument>> formats_of();

template <class Result>
std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  for (const Format<Result>& format : formats_of<Result>()) names.push_back(format.name);
  return names;
}

template <class Result>
std::string render(const Result& result, std::string_view format) {
  const auto formats = formats_of<Result>();
  const auto found = std::ranges::find(formats, format, &Format<Result>::name);
  require(found != formats.end(), "a result is rendered in one of its own formats");
  return found->render(result);
}

}  // namespace idemsim::reports
