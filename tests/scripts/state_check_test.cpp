// scripts/check-state, which the lint runs, on a small made-up model.
#include "tests/scripts/with_scripts.hpp"

namespace idemsim::test::state_check_test {
namespace {

class StateCheck : public WithScripts {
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
    return run_script("check-state", {source, "--"});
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
