// The line agent in a real JVM, with no server.
#include "live/coverage/line_agent.hpp"

#include <thread>

#include <gmock/gmock.h>

#include "tests/live/real_servers.hpp"

namespace idemsim::test::line_agent_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each argument stands for a record. `halt` runs no shutdown hook, as after a kill.
constexpr const char* service_source = R"(package shop;
public class Service {
  public static void main(String[] records) {
    for (String record : records) handle(record);
  }
  static void handle(String record) {
    try {
      Integer.parseInt(record);
      System.out.println("charged");
    } catch (NumberFormatException error) {
      Runtime.getRuntime().halt(0);
    }
  }
  public static void premain(String options) {}
})";

class LineAgent : public WithRealServers {
 protected:
  void SetUp() override {
    WithRealServers::SetUp();
    live::output_of(
        {{"javac", "-d", folder, write("Service.java", service_source)}, folder / "log"}, "javac");
    agent.emplace(folder);
  }

  live::LaunchOptions launch_with(const std::vector<std::string>& options) const {
    live::LaunchOptions launch{{"java", "-cp", folder}, folder / "log", folder};
    launch.command.insert(launch.command.end(), options.begin(), options.end());
    agent->add_to(launch);
    return launch;
  }

  static bool succeeds(const live::LaunchOptions& launch) {
    live::ChildProcess child(launch);
    while (child.running()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return child.succeeded();
  }

  std::optional<live::LineAgent> agent;
};

TEST_F(LineAgent, ALineThatThrewOrAtWhichTheJvmEndedHasRun) {
  const auto line = [](int number) { return SourceLine{"shop/Service.java", number}; };
  ASSERT_TRUE(succeeds(launch_with({"shop.Service"})));
  agent->note_the_end_of_start_up();
  EXPECT_THAT(agent->unreached_lines(), IsEmpty());
  ASSERT_TRUE(succeeds(launch_with({"shop.Service", "malformed"})));
  EXPECT_THAT(agent->unreached_lines(), ElementsAre(line(9), line(12), line(13)));
  ASSERT_TRUE(succeeds(launch_with({"shop.Service", "1"})));
  EXPECT_THAT(agent->unreached_lines(), IsEmpty());
}

TEST_F(LineAgent, BesideAJavaAgentItNamesNoLine) {
  ASSERT_TRUE(succeeds(launch_with({"shop.Service", "malformed"})));
  ASSERT_THAT(agent->unreached_lines(), testing::Not(IsEmpty()));
  const std::string manifest = write("manifest", "Premain-Class: shop.Service\n");
  ASSERT_TRUE(succeeds({{"jar", "cfm", "other.jar", manifest}, folder / "log", folder}));
  EXPECT_TRUE(succeeds(launch_with({"-javaagent:other.jar", "shop.Service"})));
  EXPECT_THAT(agent->unreached_lines(), IsEmpty());
}

TEST_F(LineAgent, AJvmThatCannotLoadItIsStartedWithoutIt) {
  live::LaunchOptions launch = launch_with({"shop.Missing"});
  ASSERT_FALSE(succeeds(launch));
  EXPECT_FALSE(live::remove_a_refused_line_agent(launch));

  launch = launch_with({"shop.Service", "malformed"});
  ASSERT_TRUE(succeeds(launch));
  write("libidemsim-lines.so", "This is no library.");
  ASSERT_FALSE(succeeds(launch));
  EXPECT_TRUE(live::remove_a_refused_line_agent(launch));
  EXPECT_TRUE(succeeds(launch));
  EXPECT_TRUE(succeeds(launch_with({"shop.Service"})));
  EXPECT_THAT(agent->unreached_lines(), IsEmpty());
}

}  // namespace
}  // namespace idemsim::test::line_agent_test
