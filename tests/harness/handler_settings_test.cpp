// settings{} in a Lua handler, against the defaults, the scenario file, --config and --set.
#include <fmt/format.h>

#include "base/input_error.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::handler_settings_test {
namespace {

using namespace std::chrono_literals;
using harness::Override;
using harness::parse_override;
using harness::Scenario;
using harness::ScenarioFile;

class HandlerSettings : public InFolder {
 protected:
  std::string handler(std::string_view settings, const std::string& name = "mine.lua") const {
    return write(name,
                 fmt::format("settings{}\nfunction handle(record) charge(record) end", settings));
  }
  ScenarioFile scenario(std::string_view members) const {
    return ScenarioFile::load(
        write("a.json", fmt::format(R"({{{} "workload": {{"count": 1}}}})", members)));
  }
  // Also checks that the scenario means the same once it has been saved.
  static Scenario read(const ScenarioFile& file, const std::vector<Override>& overrides = {}) {
    Scenario read = file.read(overrides);
    const Scenario saved =
        ScenarioFile(write_scenario(file, overrides, read, nullptr), "saved").read();
    for (std::uint32_t number = 0; number <= read.applications.size(); ++number)
      EXPECT_EQ(saved.kafka_of(number).client.max_attempts,
                read.kafka_of(number).client.max_attempts);
    return read;
  }
  static Override by_default(std::string_view assignment) {
    Override setting = parse_override(assignment);
    setting.is_default = true;
    return setting;
  }
};

TEST_F(HandlerSettings, TakeTheKeysOfAScenarioAndALaterCallWins) {
  handler(R"({charge = "database", client = {max_attempts = 3, backoff = "2s"},
              consumer = {["max.poll.interval.ms"] = 6e4}, topics = {"done"},
              database = {latency = {min = "1ms", max = "3ms"}}}
             settings{["client.max_attempts"] = 4})");
  const Scenario stated = read(scenario(R"("strategy": "mine.lua",)"));
  EXPECT_EQ(stated.charge, ChargeKind::database);
  EXPECT_EQ(stated.kafka.client.max_attempts, 4);
  EXPECT_EQ(stated.kafka.client.backoff, 2s);
  EXPECT_EQ(stated.kafka.consumer.max_poll_interval, 60s);
  EXPECT_EQ(stated.database.latency.high(), 3ms);
  EXPECT_EQ(stated.topics.size(), 1U);
}

TEST_F(HandlerSettings, WinOverDefaultsAndLoseToWhatIsGiven) {
  const Override replacement =
      parse_override("strategy=" + handler("{client = {max_attempts = 3}}"));
  const auto attempts = [&](std::string_view members, const std::vector<Override>& overrides) {
    return read(scenario(members), overrides).kafka.client.max_attempts;
  };
  EXPECT_EQ(attempts("", {replacement, by_default("client.max_attempts=5")}), 3);
  EXPECT_EQ(attempts("", {replacement, parse_override("client.max_attempts=5")}), 5);
  EXPECT_EQ(attempts(R"("strategy": "mine.lua", "client": {"max_attempts": 7},)", {}), 7);
  EXPECT_EQ(attempts(R"("client": {"max_attempts": 7},)", {replacement}), 3);
}

TEST_F(HandlerSettings, RetryTopicsFromOutsideReplaceTheHandlersErrorPolicy) {
  const Scenario topics = read(scenario(R"("strategy": "safe-gateway-charge",)"),
                               {parse_override("client.retry=topics")});
  EXPECT_EQ(topics.kafka.client.retry, kafka::Retry::topics);
  EXPECT_EQ(topics.kafka.client.max_attempts, 3);
}

TEST_F(HandlerSettings, EachApplicationHasItsOwnErrorPolicy) {
  handler("{client = {max_attempts = 3}}");
  handler(R"({client = {max_attempts = 4}, database = {timeout = "9s"}})", "second.lua");
  handler("{}", "third.lua");
  const ScenarioFile file = scenario(R"("strategy": "mine.lua", "topics": ["b", "c"],
      "applications": {"second": {"strategy": "second.lua", "topic": "b"},
                       "third": {"strategy": "third.lua", "topic": "c"}},)");
  const auto attempts = [&file](const std::vector<Override>& overrides) {
    const Scenario all = read(file, overrides);
    EXPECT_EQ(all.database.timeout, 9s);
    return std::vector{*all.kafka_of(0).client.max_attempts, *all.kafka_of(1).client.max_attempts,
                       *all.kafka_of(2).client.max_attempts};
  };
  EXPECT_EQ(attempts({}), (std::vector{3, 4, 10}));
  EXPECT_EQ(attempts({by_default("client.max_attempts=5"), by_default("database.timeout=1s")}),
            (std::vector{3, 4, 5}));
  EXPECT_EQ(attempts({parse_override("client.max_attempts=5")}), (std::vector{5, 5, 5}));

  handler(R"({database = {timeout = "8s"}})");
  EXPECT_THROW(ScenarioFile::load(file.source()).read(), InputError);
}

TEST_F(HandlerSettings, AMistakeIsRefusedWithItsFileLineAndKey) {
  for (const auto& [settings, cause] : {
           std::pair("{client = {max_attemps = 3}}", R"(did you mean "max_attempts"?)"),
           std::pair("{client = {backoff = 5}}", "client.backoff: "),
           std::pair("{workload = {count = 5}}", "this belongs in a scenario file"),
           std::pair("{client = print}", "a setting must be"),
           std::pair("{'charge'}", "each setting needs a name"),
           std::pair("'charge'", "expected a table"),
           std::pair("{} local t = {} t.client = t settings(t)", "contains itself"),
       }) {
    const Output output = idemsim({"run", "baseline", "--strategy", handler(settings)});
    EXPECT_EQ(output.code, 2) << settings;
    EXPECT_TRUE(has(output.err, "mine.lua:1: "));
    EXPECT_TRUE(has(output.err, cause));
  }
}

}  // namespace
}  // namespace idemsim::test::handler_settings_test
