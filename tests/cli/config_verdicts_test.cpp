// Tests that --config means the same in every command, and that none calls a result safe on a file
// that it did not understand.
#include "tests/support/config_files.hpp"
#include "tests/support/slow_property.hpp"
#include "tests/support/spring_configurations.hpp"

namespace idemsim::test::config_verdicts_test {
namespace {

class ConfigVerdicts : public ConfigFiles {
 protected:
  static Output with(Flags command, const Flags& more) {
    command.insert(command.end(), more.begin(), more.end());
    return idemsim(command);
  }
  std::string with_an_import() {
    return write("a.yml", R"(spring:
  config.import: "optional:file:./kafka.yml"
  kafka: {consumer.group-id: p, producer.acks: 1})");
  }
};

TEST_F(ConfigVerdicts, AreInconclusiveUntilAnImportCanBeFollowed) {
  const Flags config{"--config", with_an_import()};
  const std::string scenario =
      write("s.json", R"({"workload": {"count": 1}, "expect": {"none": []}})");
  const std::vector<Flags> commands{{"run", scenario},
                                    {"explain", scenario},
                                    {"check", scenario},
                                    {"check", scenario, "--expect", "safe"},
                                    {"explore", scenario, "--max-faults", "0"}};
  for (const Flags& command : commands) {
    output = with(command, config);
    EXPECT_EQ(output.code, 3) << output.out << output.err;
    EXPECT_TRUE(has(output.out, "spring.config.import"));
    EXPECT_FALSE(has(output.out, "SAFE"));
    EXPECT_EQ(with(command, {config[0], config[1], "--ignore", "spring.config.import"}).code, 0);
  }
  EXPECT_EQ(idemsim({"config", config[1]}).code, 3);
  EXPECT_EQ(with({"run", "crash-after-charge"}, config).code, 1);

  write("kafka.yml", "spring.kafka.listener.ack-mode: record");
  for (const Flags& command : commands) EXPECT_EQ(with(command, config).code, 0);
  EXPECT_EQ(idemsim({"config", config[1]}).code, 0);
}

TEST_F(ConfigVerdicts, OfAComparisonOrASweepAreInconclusiveOnlyUnderThatFile) {
  const Flags config{"--config", with_an_import(), "--format", "json"};
  const std::string sweep = with({"sweep", "baseline", "--vary", "seed=1,2"}, config).out;
  EXPECT_FALSE(has(sweep, "\"safe\""));
  EXPECT_TRUE(has(sweep, "spring.config.import"));
  const auto cells =
      nlohmann::json::parse(
          with({"compare", "baseline", "--strategy", "inbox", "--set", "charge=database",
                "--config", write("b.yml", "spring.kafka.consumer.group-id: p")},
               config)
              .out)
          .at("cells");
  EXPECT_TRUE(has(cells.at(0).dump(), "\"safe\""));
  EXPECT_FALSE(has(cells.at(1).dump(), "\"safe\""));
  EXPECT_TRUE(has(cells.at(1).dump(), "spring.config.import"));
}

TEST_F(ConfigVerdicts, StayInconclusiveWhenShardsAreMerged) {
  Flags merge{"merge"};
  for (const std::string shard : {"1", "2"}) {
    merge.push_back((folder / (shard + ".db")).string());
    idemsim({"explore", "baseline", "--strategy", "inbox", "--set", "charge=database", "--faults",
             "crash", "--config", with_an_import(), "--shard", shard + "/2", "--db", merge.back()});
  }
  const Output merged = idemsim(merge);
  EXPECT_EQ(merged.code, 3) << merged.err;
  EXPECT_TRUE(has(merged.out, "spring.config.import"));
}

TEST_F(ConfigVerdicts, FollowTheFrameworksErrorPolicyUnlessTheUserStatesOne) {
  const Flags search{"--strategy",     "inbox",
                     "--set",          "charge=database",
                     "--faults",       "outage:database",
                     "--max-duration", "1m",
                     "--config",       write("a.yml", "spring.kafka.consumer.group-id: p")};
  EXPECT_TRUE(has(with({"explore", "baseline"}, search).out, "LOST"));
  EXPECT_EQ(with({"explore", "baseline", "--set", "client.max_attempts=unlimited"}, search).code,
            0);

  const Output own =
      with({"explore", write("s.json", R"({"workload": {"orders": [{"id": "1", "at": "1s"}]},
      "client": {"max_attempts": "unlimited", "backoff": "1s"}})")},
           search);
  EXPECT_EQ(own.code, 0);
  EXPECT_TRUE(has(own.err, "this scenario states an error policy"));
}

TEST_F(ConfigVerdicts, AreLeftToVerifyWithTheSameFlags) {
  const std::string file = write("a.yml", "spring.kafka.consumer.group-id: p");
  EXPECT_TRUE(has(
      idemsim({"config", file, "--set", "client.concurrency=2"}).out,
      "idemsim verify mine.lua --config " + shell_word(file) + " --set client.concurrency=2\n"));
}

// RC_PARAMS="seed=1 max_success=20000" tries 200 applications. Some of them rebalance for ever,
// which is slow to play for the usual hour.
TEST_F(ConfigVerdicts, OrRefusalsOfTheUsersOwnFileEndEveryVerification) {
  const std::string handler = write("mine.lua", R"(function handle(record)
  if redis.get(record.order_id) then return end
  charge(record)
  redis.set(record.order_id, "done")
end)");
  expect_to_hold_in_fewer_cases(100, [&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
    const spring_configurations::Configuration application(seed);
    const std::string own = std::to_string(seed) + "/";
    for (const auto& [name, text] : application.files) write(own + name, text);
    output = idemsim({"verify", handler, "--faults", "crash", "--max-duration", "1m", "--set",
                      "deadline=2m", "--config", (folder / own / application.main_file).string(),
                      "--env-file", write(own + "variables.env", application.variables_text())});
    RC_LOG() << testing::PrintToString(application.files) << application.variables_text()
             << output.err;
    RC_TAG(output.code == 2 ? "refused" : "a verdict");
    RC_ASSERT(output.code <= 3);
    RC_ASSERT(output.code != 2 ||
              output.err.find("error: " + (folder / own).string()) != std::string::npos);
  });
}

}  // namespace
}  // namespace idemsim::test::config_verdicts_test
