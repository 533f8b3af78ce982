// Runs the commands of examples/github-actions.yml, in a repository as its comments describe one.
#include <boost/algorithm/string/replace.hpp>

#include "tests/support/command_line.hpp"

namespace idemsim::test::workflow_test {
namespace {

namespace fs = std::filesystem;

// Each command without its redirection. One that is folded goes on in lines that begin with a flag.
std::vector<std::string> commands_of_the_workflow() {
  std::istringstream lines(boost::replace_all_copy(
      contents_of(IDEMSIM_SOURCE_DIR "/examples/github-actions.yml"), "\n          --", " --"));
  std::vector<std::string> commands;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find(" idemsim ");
    if (start != line.npos && line.find('#') == line.npos)
      commands.push_back(line.substr(start, line.find(" >", start) - start));
  }
  return commands;
}

class Workflow : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    fs::current_path(folder);
  }
  void TearDown() override {
    fs::current_path(first_folder_);
    InFolder::TearDown();
  }

 private:
  fs::path first_folder_ = fs::current_path();
};

TEST_F(Workflow, PassesForTheSafeHandlerWithAnOrdinaryConfiguration) {
  ASSERT_EQ(idemsim({"new", "handler.lua", "--like", "safe-gateway-charge"}).code, 0);
  write("src/main/resources/application.yml", "spring.kafka.consumer.group-id: payments\n");
  write("repaired/duplicate.json",
        R"({"workload": {"orders": [{"id": "1", "duplicated": true}]}})");
  std::vector<std::string> commands = commands_of_the_workflow();
  ASSERT_EQ(commands.size(), 3U);
  // An outage is the fault that shows whether the handler's own error policy has been kept.
  commands.front() += " --faults outage:database --max-duration 1m";
  for (const std::string& command : commands) {
    const Output output = replay(command);
    EXPECT_EQ(output.code, 0) << command << '\n' << output.out << output.err;
  }
}

}  // namespace
}  // namespace idemsim::test::workflow_test
