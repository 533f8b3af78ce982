// Tests how scenario files and --set are read, and the errors that bad input gives.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/duration.hpp"
#include "harness/format/settings/settings.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::format_test {
namespace {

using harness::ScenarioFile;

std::string error_for_file(std::string_view text, Settings settings = {}) {
  try {
    std::vector<harness::Override> overrides;
    for (const std::string_view setting : settings)
      overrides.push_back(harness::parse_override(setting));
    ScenarioFile(text, "f.json").read(overrides);
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }
}

// `members` go on line 2.
std::string error_for(std::string_view members, Settings settings = {}) {
  return error_for_file(fmt::format("{{\"workload\": {{\"count\": 3}},\n{}}}", members), settings);
}

void expect_errors(std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [members, start] : cases) {
    const std::string expected = fmt::format("f.json:2: {}", start);
    EXPECT_EQ(error_for(members).substr(0, expected.size()), expected) << error_for(members);
  }
}

std::uint64_t hash_of(std::string_view text) {
  return play(ScenarioFile(text, "f.json").read()).trace_hash;
}

TEST(Format, AFileAsPeopleSaveItGivesTheSameRun) {
  const std::uint64_t clean = hash_of(R"({"seed": 5, "consumer": {"max.poll.records": 2},
      "workload": {"orders": [{"id": "café", "at": "1500ms"}, {"id": "7"}]},
      "script": [{"when": {"after": "charge", "order": "café"}, "do": "crash"}]})");
  EXPECT_EQ(
      clean,
      hash_of(
          "\xef\xbb\xbf// Saved on Windows\r\n{\r\n"
          "\t\"script\": [{\"do\": \"CRASH\", \"when\": {\"order\": \"caf\\u00e9\", \"after\": "
          "\"charge\"}}],\r\n"
          "\t/* \"seed\": 1, */ \"seed\": 5.0, // five\r\n"
          "\t\"workload\": {\"orders\": [{\"at\": \"1.5 s\", \"id\": \"café\"}, {\"id\": 7}]},\r\n"
          "\t\"consumer\": {\"max.poll.records\": \"2\"}\r\n}\r\n// The end"));
}

TEST(Format, BrokenJsonIsRefusedWithItsLine) {
  EXPECT_EQ(error_for_file("{\r\n\"seed\": 1,\r\n\r\n\"seed\": 2}"),
            "f.json:4: the key \"seed\" is repeated; it first appears on line 2");
  EXPECT_EQ(error_for_file("{\n\"seed\": 1, // one\n\n}"),
            "f.json:2: a trailing comma before '}'; JSON allows none, so remove it");
  EXPECT_EQ(error_for_file("{\"script\": [\n{},\n]}"),
            "f.json:2: a trailing comma before ']'; JSON allows none, so remove it");
  EXPECT_EQ(
      error_for_file("{\"seed\": 1\n\"name\": \"x\"}"),
      "f.json:2: not valid JSON: unexpected string literal; expected '}' (is a comma missing?)");
  EXPECT_EQ(error_for_file("{\n\"name\": \"caf\xe9\"}"),
            "f.json:2: this is not UTF-8 text; save it as UTF-8");
  EXPECT_TRUE(error_for_file(std::string_view("\xff\xfe{\0}\0", 6))
                  .starts_with("f.json: this is not UTF-8 text"));
  EXPECT_EQ(error_for_file(" \n"), "f.json: the input is empty; expected a JSON object");
  EXPECT_EQ(error_for_file("[]"), "f.json:1: expected an object, but found a list");
  EXPECT_EQ(error_for_file("{}"), "f.json:1: the key \"workload\" is missing");
}

TEST(Format, AMisspellingGetsTheNearestName) {
  expect_errors({
      {R"("stratgy": "none")", R"(stratgy: unknown key "stratgy"; did you mean "strategy"?)"},
      {R"("strategy": "redis-setnxx")",
       R"(strategy: unknown strategy "redis-setnxx"; did you mean "redis-setnx"?)"},
      {R"("strategy": {"name": "redis-setnx", "tll": "1h"})",
       R"(strategy.tll: unknown redis-setnx option "tll"; did you mean "ttl"?)"},
      {R"("consumer": {"session.timeout": 1})",
       R"(consumer.session.timeout: unknown key "session.timeout"; did you mean "session.timeout.ms"?)"},
      {R"("client": {"max.poll.records": 1})",
       R"(client.max.poll.records: unknown key "max.poll.records"; there is a "max.poll.records" in "consumer")"},
      {R"("script": [{"when": {"after": "chrage"}, "do": "drop"}])",
       R"(script[0].when.after: unknown operation "chrage"; did you mean "charge"?)"},
      {R"("script": [{"at": "1s", "do": "crash", "consumer": "a"}])",
       R"(script[0].consumer: unknown consumer "a"; did you mean "A"?)"},
      {R"("expect": {"inbx": []})",
       R"(expect.inbx: unknown strategy "inbx"; did you mean "inbox"?)"},
      {R"("expect": [{"set": {"chrge": "database"}, "verdict": "safe"}])",
       R"(expect[0].set.chrge: unknown setting "chrge"; did you mean "charge"?)"},
  });
}

TEST(Format, NoKeyIsIgnored) {
  expect_errors({
      {R"("strategy": {"name": "inbox", "ttl": "1h"})", "strategy.ttl: unknown inbox option"},
      {R"("client": {"commit": "interval"})",
       R"(client.commit: this setting applies to "kind": "java")"},
      {R"("client": {"kind": "java", "ack_mode": "record"})",
       R"(client.ack_mode: this setting applies to "kind": "spring")"},
      {R"("script": [{"at": "1s", "do": "crash", "consumer": "A", "for": "1s"}])",
       R"(script[0].for: "crash" takes no "for")"},
      {R"("script": [{"when": {"after": "charge"}, "do": "drop", "order": "1"}])",
       R"(script[0].order: "drop" takes no "order"; to choose)"},
      {R"("script": [{"when": {"after": "charge"}, "do": "drop", "wait": "1s"}])",
       R"(script[0].wait: "drop" takes no "wait")"},
      {R"("script": [{"at": "1s", "do": "rewind", "times": 2}])",
       "script[0].times: this counts calls"},
      {R"("script": [{"when": {"after": "join", "order": "1"}, "do": "drop"}])",
       "script[0].when.order: this call is about no order"},
      {R"("expect": [{"strategy": "inbox"}])", "expect[0]: this entry checks nothing"},
  });
}

TEST(Format, WhatIsNotModelledSaysSo) {
  expect_errors({
      {R"("producer": {"acks": 0})", "producer.acks: only acks=all and acks=1 are modelled"},
      {R"("client": {"workers": 4, "listener": "batch"})",
       "client.listener: a batch listener with workers is not modelled"},
      {R"("redis": {"maxmemory_policy": "allkeys-lfu"})",
       R"(redis.maxmemory_policy: "allkeys-lfu" is not modelled)"},
  });
}

TEST(Format, WhatARealClientRefusesIsRefused) {
  expect_errors({
      {R"("client": {"ack_mode": "MANUAL"}, "consumer": {"enable.auto.commit": true})",
       "consumer.enable.auto.commit: Spring refuses"},
      {R"("client": {"kind": "java", "commit": "interval"}, "consumer": {"enable.auto.commit": true})",
       "consumer.enable.auto.commit: this conflicts"},
      {R"("consumer": {"session.timeout.ms": 5000})",
       "consumer.session.timeout.ms: the broker refuses"},
      {R"("consumer": {"heartbeat.interval.ms": "45s"})",
       "consumer.heartbeat.interval.ms: heartbeat.interval.ms (45s) must be below"},
      {R"("producer": {"enable.idempotence": true, "retries": 0})",
       "producer.enable.idempotence: an idempotent producer needs"},
  });
}

TEST(Format, ValuesAreCheckedByType) {
  expect_errors({
      {R"("format": 2)", "format: this file needs a newer idemsim"},
      {R"("deadline": 30)", "deadline: expected a duration with a unit"},
      {R"("redis": {"timeout": "0s"})",
       R"(redis.timeout: expected a duration above zero, or "none")"},
      {R"("redis": {"latency": {"min": "2ms", "max": "1ms"}})",
       "redis.latency.max: expected a duration of at least 2ms"},
      {R"("group": {"members": ["A", "A"]})",
       R"(group.members[1]: the member "A" is listed twice)"},
      {R"("script": [{"at": "1s", "do": "drop"}])", R"(script[0].at: "drop" happens to a call)"},
      {R"("script": [{"at": "1s", "do": "crash"}])", R"(script[0]: the key "consumer" is missing)"},
      {R"("script": [{"at": "1s", "do": "resend", "order": "01"}])",
       R"(script[0].order: unknown order "01")"},
      {R"("script": [{"at": "1s", "do": "lose-data", "service": "kafka"}])",
       R"(script[0]: "lose-data" is for)"},
  });
  EXPECT_NE(error_for_file(R"({"workload": {"orders": [{"id": "1", "amount": 49.99}]}})")
                .find("whole cents"),
            std::string::npos);
  EXPECT_NE(error_for_file(R"({"workload": {"orders": [{"id": "1", "partition": 3}]}})")
                .find("no partition 3"),
            std::string::npos);
  EXPECT_NE(
      error_for_file(R"({"workload": {"orders": [{"id": "1"}, {"id": 1}]}})").find("already used"),
      std::string::npos);
}

TEST(Format, InputPastALimitIsRefused) {
  std::string members = "A";
  for (int each = 0; each < 1000; ++each) members += fmt::format("\", \"c{}", each);
  for (const std::string& text :
       {std::string(R"("topic": {"partitions": 10001})"),
        std::string(R"("deadline": "99999999999999999999d")"), std::string(R"("max_events": 1e30)"),
        R"("group": {"members": [")" + members + "\"]}",
        R"("script": )" + std::string(100'000, '['),
        R"("name": ")" + std::string(256, 'x') + "\""}) {
    EXPECT_NE(error_for(text).find("limit"), std::string::npos) << error_for(text);
  }
  EXPECT_NE(error_for_file(R"({"workload": {"count": 10000001}})").find("limit"),
            std::string::npos);
  EXPECT_NE(error_for_file(R"({"workload": {"count": 10000, "rate": 0.00001}})").find("limit"),
            std::string::npos);
}

TEST(Format, ASettingWithNoEffectGivesAWarning) {
  std::vector<std::string> warnings;
  ScenarioFile::load("scale-out-before-commit")
      .read(std::vector{harness::parse_override("client.kind=spring")}, warnings);
  ASSERT_EQ(warnings.size(), 2U);
  EXPECT_TRUE(
      warnings[0].ends_with("client.commit: this setting has no effect under the spring client"));
}

TEST(Format, SetSplitsAtTheFirstDotAndReadsByType) {
  const char* assignor =
      "consumer.partition.assignment.strategy=org.apache.kafka.clients.consumer.RoundRobinAssignor";
  const auto scenario = scenario_from(
      "", {"consumer.session.timeout.ms=10000", "name=007", "group.members=x, y",
           R"(gateway.latency={"min": "1s", "max": "3s"})", "workload.count=4", assignor});
  EXPECT_EQ(scenario.kafka.consumer.session_timeout, 10s);
  EXPECT_EQ(scenario.name, "007");
  EXPECT_EQ(scenario.consumers, (std::vector<std::string>{"x", "y"}));
  EXPECT_EQ(scenario.gateway.latency.typical(), 2s);
  EXPECT_EQ(scenario.workload.size(), 4U);
  EXPECT_EQ(scenario.kafka.consumer.assignor, kafka::Assignor::round_robin);
  EXPECT_EQ(
      error_for(R"("seed": 1)", {"topic.partitions=many"}),
      R"(--set topic.partitions: expected a whole number from 1 to the limit of 10000, but found "many")");
}

TEST(Format, EveryStatedDefaultIsTheRealOne) {
  const std::string members = R"("strategy": "layered-bypass", "workload": {"count": 3}, "script": [
      {"when": {"after": "charge"}, "do": "drop"}, {"when": {"after": "redis-del"}, "do": "drop"},
      {"when": {"after": "produce"}, "do": "drop"}, {"when": {"before": "offset-commit"}, "times": 3, "do": "drop"},
      {"at": "10m", "do": "crash", "consumer": "A"}, {"at": "20m", "do": "rewind"}])";
  const std::uint64_t untouched = play(members).trace_hash;
  int tried = 0;
  for (const harness::Setting& setting : harness::settings()) {
    const bool in_words = setting.default_value.find(' ') != std::string_view::npos ||
                          setting.name == "workload.count";
    const bool of_another_client = setting.name == "client.rebalance_callback" ||
                                   setting.name == "client.heartbeats" ||
                                   setting.name == "consumer.group.remote.assignor";
    if (setting.read == nullptr || in_words || of_another_client ||
        setting.name.starts_with("client.commit") || setting.name == "topic.partitions")
      continue;
    const std::string assignment = fmt::format("{}={}", setting.name, setting.default_value);
    EXPECT_EQ(play(members, {assignment}).trace_hash, untouched) << assignment;
    ++tried;
  }
  EXPECT_GT(tried, 40);
}

TEST(Duration, ReadsUnitsFractionsAndSums) {
  EXPECT_EQ(parse_duration("200ms"), 200ms);
  EXPECT_EQ(parse_duration("7d"), 168h);
  EXPECT_EQ(parse_duration("1.25m"), 75s);
  EXPECT_EQ(parse_duration("1h 30m"), 90min);
  EXPECT_EQ(parse_duration("0.0010ms"), 1us);
  for (const char* bad :
       {"", "5", "s", "-1s", "1,5s", "1.s", "1M", "1.5us", "1e3s", "1sec", "1..5s"}) {
    EXPECT_EQ(parse_duration(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(format_duration(90s), "90s");
  EXPECT_EQ(format_duration(48h), "2d");
}

}  // namespace
}  // namespace idemsim::test::format_test
