// Any bytes are refused, or give the same entries with Windows line ends as with Unix ones.
#include <cstdint>
#include <optional>

#include <boost/algorithm/string.hpp>

#include "base/require.hpp"
#include "harness/config/syntax/config_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace idemsim;
  // Empty if the text is refused.
  const auto entries_of = [](const std::string& text) {
    std::optional all = std::vector<std::tuple<std::string, std::string, int>>();
    try {
      for (const auto& document : harness::config::parse_properties(text, "fuzz")) {
        for (const auto& entry : document)
          all->emplace_back(entry.key, entry.value, entry.place.line);
      }
    } catch (const InputError&) {
      all.reset();
    }
    return all;
  };
  std::string text(reinterpret_cast<const char*>(data), size);
  try {
    for (const auto& variable : harness::config::parse_env(text, "fuzz"))
      require(!variable.variable.empty(), "each variable has a name");
  } catch (const InputError& error) {
    require(std::string_view(error.what()).starts_with("fuzz"), "a refusal names the file");
  }
  try {
    harness::config::ConfigFile file{.documents = harness::config::parse_properties(text, "fuzz")};
    harness::config::keep_the_consumers_sections(file);
  } catch (const InputError&) {
    return 0;
  }
  std::erase(text, '\r');
  require(entries_of(text) == entries_of(boost::replace_all_copy(text, "\n", "\r\n")),
          "line ends change nothing");
  return 0;
}
