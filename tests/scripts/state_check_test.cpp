// scripts/check-state, which the lint runs, on a small made-up model.
#include <cstdlib>

#include "tests/support/command_line.hpp"

namespace idemsim::test::state_check_test {
namespace {

class StateCheck : public InFolder {
 protected:
  Output check(const std::string& add_to) {
    const std::string source = write("model.cpp", R"(void add(int);
class Model {
  struct Row {
    int key;
    int value;
  };
  void add_to() const;
  const int& settings_;
  int count_;
  Row row_;
};
void Model::add_to() const {)" + add_to + "}\n");
    const std::string log = (folder / "log").string();
    const std::string command = shell_word(IDEMSIM_SOURCE_DIR "/scripts/check-state") + " " +
                                shell_word(source) + " -- >" + shell_word(log);
    // NOLINTNEXTLINE(bugprone-command-processor, concurrency-mt-unsafe): the script is under test.
    const int status = std::system(command.c_str());
    return {status, contents_of(log)};
  }
};

TEST_F(StateCheck, NamesAFieldThatIsForgotten) {
  const Output whole = check("add(count_); add(row_.key); add(row_.value);");
  EXPECT_EQ(whole.code, 0) << whole.out;
  for (const auto& [add_to, line] : {std::pair("add(row_.key); add(row_.value);", "model.cpp:9:"),
                                     std::pair("add(count_); add(row_.key);", "model.cpp:5:")}) {
    const Output output = check(add_to);
    EXPECT_NE(output.code, 0);
    EXPECT_TRUE(has(output.out, line));
  }
}

TEST_F(StateCheck, FailsOnASourceThatItCannotRead) { EXPECT_NE(check("not C++").code, 0); }

}  // namespace
}  // namespace idemsim::test::state_check_test
