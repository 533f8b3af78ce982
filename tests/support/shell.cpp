#include "tests/support/shell.hpp"

#include <cstdio>

#include "base/text.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test {

std::vector<std::string> arguments_of(const std::string& command) {
  const std::string script = R"(idemsim() { printf '%s\0' "$@"; }; )" + command;
  // NOLINTNEXTLINE(bugprone-command-processor): what a shell makes of it is the point.
  std::FILE* shell = popen(("bash -c " + shell_word(script)).c_str(), "r");
  std::vector<std::string> words(1);
  for (int letter = std::fgetc(shell); letter != EOF; letter = std::fgetc(shell)) {
    if (letter == 0) {
      words.emplace_back();
    } else {
      words.back() += static_cast<char>(letter);
    }
  }
  EXPECT_EQ(pclose(shell), 0) << command;
  words.pop_back();
  return words;
}

Output replay(const std::string& command) { return idemsim(arguments_of(command)); }

}  // namespace idemsim::test
