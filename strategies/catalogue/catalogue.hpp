// The built-in strategies by name.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "strategies/recipes/options.hpp"

namespace idemsim::strategies {

/// Program is only declared here, so that code which just passes one on need not include Asio.
struct Program;

struct BuiltIn {
  std::string_view name;
  std::string_view summary;
  /// The names of the options that it reads.
  std::vector<std::string_view> options;
  Options defaults;
  std::shared_ptr<const Program> (*program)(const Options&);
  bool has_relay = false;
};

std::span<const BuiltIn> catalogue();
/// Null if there is none.
const BuiltIn* find(std::string_view name);

}  // namespace idemsim::strategies
