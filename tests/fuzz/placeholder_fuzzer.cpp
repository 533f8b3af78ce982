// Each line is the value of a name: a, b, and so on. The first is resolved within bounds, or
// refused.
#include <cstdint>

#include <boost/algorithm/string.hpp>

#include "base/require.hpp"
#include "harness/config/syntax/placeholders.hpp"
#include "harness/spec/limits.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace idemsim;
  const std::string text(reinterpret_cast<const char*>(data), size);
  std::vector<std::string> lines;
  boost::split(lines, text, boost::is_any_of("\n"));
  const auto lookup = [&lines](const std::string& name) -> std::optional<std::string> {
    const auto place =
        name.size() == 1 ? static_cast<std::size_t>(name.front() - 'a') : lines.size();
    return place < lines.size() ? std::optional(lines[place]) : std::nullopt;
  };
  const harness::config::Entry entry{"key", lines.front(), harness::flag_value("", "fuzz").place};
  try {
    const std::string resolved = harness::config::resolve(entry, lookup).text;
    require(resolved.size() <= harness::limits::config_bytes, "a value stays within its limit");
    require(boost::contains(entry.value, "${") || resolved == entry.value, "plain text is kept");
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
