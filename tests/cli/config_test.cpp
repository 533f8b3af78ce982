// Tests --config from the command line: encodings, secrets, size limits, and other commands.
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "tests/support/config_files.hpp"

namespace idemsim::test::cli_config_test {
namespace {

using ConfigCommand = ConfigFiles;
using boost::replace_all_copy;

std::string times(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_F(ConfigCommand, ReadsFilesAsEditorsSaveThem) {
  for (const auto& [name, clean] :
       {std::pair<std::string, std::string>{
            "a.yml", "spring:\n  kafka:\n    # caf\n    consumer:\n      max-poll-records: 9\n"},
        {"a.properties", "max.poll.records=\\\n  9\n# caf\nkey.deserializer=x\n"}}) {
    const auto wanted = values_of(name, clean);
    EXPECT_EQ(wanted["max.poll.records"], 9);
    for (const std::string& saved :
         {replace_all_copy(clean, "\n", "\r\n"), replace_all_copy(clean, "\n", "\r"),
          "\xef\xbb\xbf" + clean, clean.substr(0, clean.size() - 1), clean + "\n\n  \n",
          replace_all_copy(clean, "caf", "caf\xe9"), replace_all_copy(clean, "9", "9 \t")}) {
      EXPECT_EQ(values_of(name, saved), wanted) << saved;
    }
    std::string utf16 = "\xff\xfe";
    for (const char letter : replace_all_copy(clean, "\n", "\r\n")) utf16 += {letter, '\0'};
    if (name == "a.yml") {
      EXPECT_EQ(values_of(name, utf16), wanted);
    } else {
      EXPECT_TRUE(has(refusal(name, utf16), "save it as UTF-8"));
    }
  }
}

TEST_F(ConfigCommand, AnUnwrappedJsonDeserializerStallsOnAMalformedRecord) {
  const std::string scenario =
      write("poison.json", R"({"topic": {"partitions": 1}, "deadline": "8s",
      "workload": {"orders": [{"id": "1"}, {"id": "2", "at": "1s", "malformed": true}, {"id": "3", "at": "2s"}]}})");
  const auto run_with = [&](const std::string& deserializer) {
    const std::string file = write(
        "a.yml",
        "spring.kafka.consumer.value-deserializer: org.springframework.kafka.support.serializer." +
            deserializer);
    return idemsim({"run", scenario, "--config", file});
  };
  const Output stalled = run_with("JacksonJsonDeserializer");
  EXPECT_EQ(stalled.code, 1);
  EXPECT_TRUE(has(stalled.out, "RecordDeserializationException")) << stalled.out;
  EXPECT_EQ(run_with("ErrorHandlingDeserializer").code, 0);
}

TEST_F(ConfigCommand, ShowsNoSecretAnywhere) {
  const std::string good =
      "max.poll.records=5\nbootstrap.servers=hunter2.example:9092\nssl.key.password=hunter2\n"
      "group.instance.id=hunter2\nsasl.jaas.config=Plain required\n  "
      "password=\"hunter2\";\nhunter2\n";
  for (const auto& [name, text] :
       {std::pair<std::string, std::string>{"a.properties", good},
        {"a.properties", "max.poll.records=5\\\nssl.key.password=hunter2\n"},
        {"a.properties", "group.id=${db.password}\ndb.password=hunter2\n"},
        {"a.properties", "db.password=hunter2\n"},
        {"a.properties", "group.id=${DB_PWD:hunter2}\n"},
        {"a.properties", "max.poll.records=${db.login}\ndb.login=hunter2\n"},
        {"a.properties", "max.poll.records=5\nhunter2.rest=of it\n"},
        {"a.yml",
         "spring.kafka.consumer: {group-id: g, pasword: hunter2, properties: {my.token: hunter2}}"},
        {"a.yml", "password: *hunter2\n"},
        {"a.yml", "password: \"hunter2\n  x: [\n"},
        {"a.yml", "password=hunter2\n"}}) {
    const std::string path = write(name, text);
    for (const char* format : {"text", "json"}) {
      for (const Output& each : {idemsim({"config", path, "--format", format}),
                                 idemsim({"explore", "baseline", "--config", path, "--faults",
                                          "crash", "--format", format})}) {
        EXPECT_FALSE(has(each.out + each.err, "hunter2")) << text;
      }
    }
  }
}

TEST_F(ConfigCommand, RefusesFilesThatExpandPastALimit) {
  std::string bomb = "a0: &a0 {x: 1}\n";
  std::string merges = bomb;
  std::string doubling = "max.poll.records=${a30}\na0=x\n";
  for (int level = 1; level <= 30; ++level) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", level, level - 1);
    merges += fmt::format("a{0}: &a{0} {{<<: [*a{1}, *a{1}, *a{1}]}}\n", level, level - 1);
    doubling += fmt::format("a{0}=${{a{1}}}${{a{1}}}\n", level, level - 1);
  }
  EXPECT_TRUE(has(refusal("a.yml", bomb), "with its aliases written out"));
  EXPECT_TRUE(has(refusal("a.yml", merges), "with its aliases written out"));
  EXPECT_TRUE(has(refusal("a.yml", "a: &a [*a]"),
                  "alias refers to a value that contains the alias itself"));
  EXPECT_TRUE(has(refusal("a.yml", times("{a: ", 99) + times("}", 99)), "nested deeper"));
  EXPECT_TRUE(has(refusal("a.yml", times("- ", 400'000)), "nested deeper"));
  EXPECT_TRUE(has(refusal("a.yml", times("[", 900'000)), "opening brackets"));
  EXPECT_TRUE(has(refusal("a.yml", times("#", 2'000'000)), "limit of 1 MiB"));
  EXPECT_TRUE(has(refusal("a.properties", doubling), "limit of 1000 placeholders"));
  EXPECT_TRUE(has(refusal("a.properties", "max.poll.records=${a}\na=${b}\nb=${a}"),
                  "${a} refers to itself"));
}

TEST_F(ConfigCommand, OverridesTheScenarioAndIsOverriddenBySet) {
  const std::string config = write("a.yml", "spring.kafka.consumer.max-poll-records: 1");
  EXPECT_EQ(idemsim({"run", "slow-batch"}).code, 1);
  EXPECT_EQ(idemsim({"run", "slow-batch", "--config", config}).code, 0);
  EXPECT_EQ(
      idemsim({"run", "slow-batch", "--config", config, "--set", "consumer.max.poll.records=500"})
          .code,
      1);
  EXPECT_EQ(idemsim({"check", "slow-batch", "--config", config}).code, 1);
  EXPECT_TRUE(has(idemsim({"run", "slow-batch", "--profile", "x"}).err, "this needs --config"));
}

TEST_F(ConfigCommand, ABindingsErrorPolicyReplacesTheScenarios) {
  const std::string binding = "spring.cloud.stream.bindings.pay-in-0.group=g\n";
  const auto search = [&](const std::string& more) {
    return idemsim({"explore", "baseline", "--strategy", "inbox", "--set", "charge=database",
                    "--faults", "outage:database", "--config",
                    write("a.properties", binding + more)});
  };
  EXPECT_TRUE(has(search("").out, "LOST"));
  EXPECT_TRUE(has(search("spring.cloud.stream.default.consumer.max-attempts=1").out, "LOST"));
  EXPECT_EQ(search("spring.cloud.stream.kafka.default.consumer.enable-dlq=yes").code, 0);
  EXPECT_EQ(
      values_of(
          "a.properties",
          binding + "spring.cloud.stream.kafka.default.consumer.ackEachRecord=true")["ack_mode"],
      "record");
}

TEST_F(ConfigCommand, WarnsOfWhatItCannotApply) {
  const std::string scenario = write("s.json", R"({"workload": {"count": 1},
      "expect": [{"set": {"consumer.max.poll.records": 7}, "verdict": "safe"}]})");
  EXPECT_TRUE(has(idemsim({"check", scenario, "--set", "consumer.max.poll.records=1"}).err,
                  "keeps its own value"));
}

TEST_F(ConfigCommand, FitsEveryBuiltInScenarioWhateverItsClient) {
  for (const auto& [name, text] : {std::pair{"a.yml", "spring.kafka.listener.ack-mode: manual"},
                                   {"a.properties", "enable.auto.commit=false"},
                                   {"a.properties", "enable.auto.commit=true\ndebug=all"}}) {
    const Output all = idemsim({"compare", "--strategy", "inbox", "--config", write(name, text)});
    EXPECT_EQ(all.code, 0) << all.err;
  }
}

TEST_F(ConfigCommand, IsHeldInASavedCounterexample) {
  const std::string config =
      write("rd.conf", "sasl.mechanisms=PLAIN\nauto.commit.interval.ms=100\n");
  const Output found = idemsim({"explore", "baseline", "--strategy", "inbox", "--set",
                                "charge=database", "--set", "client.processing_time=1s", "--faults",
                                "crash", "--config", config, "--save", folder.string()});
  ASSERT_EQ(found.code, 1) << found.out << found.err;
  std::filesystem::remove(config);
  const std::string saved = (folder / "baseline-inbox-lost-order.json").string();
  EXPECT_TRUE(has(contents_of(saved), R"("kind": "librdkafka")"));
  EXPECT_EQ(idemsim({"check", saved}).code, 0);
}

}  // namespace
}  // namespace idemsim::test::cli_config_test
