// A test that runs one of the project's scripts.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "tests/support/command_line.hpp"

namespace idemsim::test {

class WithScripts : public InFolder {
 protected:
  /// `name` is a file in scripts/. The result has the script's standard output.
  Output run_script(const std::string& name, const std::vector<std::string>& arguments) {
    const std::string log = (folder / "log").string();
    std::string command = shell_word(IDEMSIM_SOURCE_DIR "/scripts/" + name);
    for (const std::string& argument : arguments) command += " " + shell_word(argument);
    command += " >" + shell_word(log);
    // NOLINTNEXTLINE(bugprone-command-processor, concurrency-mt-unsafe): the script is under test.
    const int status = std::system(command.c_str());
    return {status, contents_of(log)};
  }
};

}  // namespace idemsim::test
