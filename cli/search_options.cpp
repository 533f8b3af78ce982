#include "cli/search_options.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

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
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? stem + ".json" : fmt::format("{}-{}.json", stem, number);
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code unreadable;
    if (!std::filesystem::exists(std::filesystem::symlink_status(path, unreadable))) {
      write_whole_file(path.string(), found.text);
      return path.string();
    }
    if (std::filesystem::file_size(path, unreadable) != found.text.size()) continue;
    std::ostringstream held;
    held << std::ifstream(path, std::ios::binary).rdbuf();
    if (held.str() == found.text) return path.string();
  }
}

}  // namespace idemsim::cli
