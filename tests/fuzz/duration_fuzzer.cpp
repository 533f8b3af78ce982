// Any text that reads as a duration is written back as one that reads the same.
#include <cstdint>

#include "harness/config/relaxed.hpp"
#include "harness/format/duration.hpp"
#include "sim/require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace idemsim;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const auto read :
       {harness::parse_duration(text), harness::config::parse_boot_duration(text)}) {
    if (!read || *read == Duration::max()) continue;
    require(harness::parse_duration(harness::format_duration(*read)) == read,
            "a duration survives being written");
  }
  return 0;
}
