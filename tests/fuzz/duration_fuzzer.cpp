// Any text that reads as a duration is written back as one that reads the same.
#include <cstdint>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace idemsim;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const auto read : {parse_duration(text), harness::config::parse_boot_duration(text)}) {
    if (!read || *read == Duration::max()) continue;
    require(parse_duration(format_duration(*read)) == read, "a duration survives being written");
  }
  return 0;
}
