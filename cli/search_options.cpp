#include "cli/search_options.hpp"

#include "cli/output_file.hpp"

namespace idemsim::cli {

std::optional<Duration> duration_from(const Invocation& call, std::string_view flag) {
  const auto given = call.value(flag);
  if (!given) return std::nullopt;
  return harness::read_duration(*given, std::chrono::milliseconds(1));
}

std::string save_counterexample(const std::string& folder, const studies::Counterexample& found,
                                std::string_view prefix) {
  std::string stem = found.scenario.name;
  for (char& letter : stem) {
    if (letter == '/' || letter == '\\' || static_cast<unsigned char>(letter) < ' ') letter = '-';
  }
  stem.erase(0, stem.find_first_not_of(".-"));
  stem.insert(0, prefix);
  return write_under_a_free_name(folder, stem, ".json", found.text);
}

}  // namespace idemsim::cli
