// The program, run in-process, with a folder of its own for files.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "cli/program.hpp"

namespace idemsim::test {

struct Output {
  int code = 0;
  std::string out;
  std::string err;
};

inline Output idemsim(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream err;
  const int code = cli::run_program(arguments, out, err);
  return {code, out.str(), err.str()};
}

/// Runs a command as a report prints it, once a shell has split it into words.
Output replay(const std::string& command);

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline testing::AssertionResult has(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

/// Commands are never wrapped, so that they can be copied.
inline void expect_to_fit_a_terminal(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  idemsim run")) continue;
    EXPECT_LE(width_of(line), 80U) << line;
  }
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
}

class InFolder : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern =
        (std::filesystem::temp_directory_path() / "scénarios d'été-XXXXXX").string();
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string write(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << text;
    return (folder / name).string();
  }

  std::filesystem::path folder;
};

}  // namespace idemsim::test
