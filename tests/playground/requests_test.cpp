// The playground's engine, as a native library. tests/browser/ tests it as WebAssembly.
#include "playground/engine/requests.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/command_line.hpp"

namespace idemsim::test::requests_test {
namespace {

using Json = nlohmann::json;

Json last_reply_to(const Json& request) {
  Json last;
  playground::answer(request.dump(),
                     [&last](const std::string& line) { last = Json::parse(line); });
  return last;
}

class Playground : public InFolder {
 protected:
  Json story_under(std::string_view handler) const {
    return last_reply_to({{"do", "run"},
                          {"name", "baseline"},
                          {"handler", write("mine.lua", handler)},
                          {"charge", "gateway"},
                          {"settings", Json::array()}})["story"];
  }

  static Json with_fault(const Json& story, const Json& fault) {
    return last_reply_to({{"do", "replay"},
                          {"scenario", story["scenario"]},
                          {"order", story["order"]},
                          {"fault", fault}});
  }
};

TEST_F(Playground, ACrashAfterEachStepKeepsTheStepsBeforeItAndReplaysOnTheCommandLine) {
  const Json story = story_under(R"(function handle(record)
    if redis.set_nx(record.order_id, "1") then charge(record) end
  end)");
  std::vector<std::string> lost_after;
  for (std::size_t step = 0; step < story["steps"].size(); ++step) {
    const Json changed = with_fault(story, {{"step", step}, {"consumer", "B"}})["story"];
    for (std::size_t earlier = 0; earlier <= step; ++earlier)
      EXPECT_EQ(changed["steps"][earlier]["text"], story["steps"][earlier]["text"]);
    const bool is_lost = has(changed["summary"], "lost without");
    if (is_lost) lost_after.push_back(story["steps"][step]["text"]);
    const std::string path = write("scenario.json", changed["scenario"].get<std::string>());
    EXPECT_EQ(idemsim({"run", path}).code, is_lost ? 1 : 0);
    EXPECT_EQ(idemsim({"check", path}).code, 0);
  }
  EXPECT_THAT(lost_after, testing::ElementsAre(testing::HasSubstr("SET NX")));
}

TEST_F(Playground, APauseMustHaveALength) {
  const Json story = story_under("function handle(record) charge(record) end");
  EXPECT_TRUE(
      has(with_fault(story, {{"step", 2}, {"consumer", "B"}, {"pause", "6m"}})["story"]["summary"],
          "charged twice"));
  EXPECT_TRUE(has(with_fault(story, {{"step", 2}, {"consumer", "B"}, {"pause", "long"}})["message"],
                  "the pause"));
  EXPECT_EQ(with_fault(story, {{"step", 99}, {"consumer", "B"}})["kind"], "error");
}

TEST_F(Playground, TheSettingsOfAConfigurationHoldNoneOfItsText) {
  const auto settings_of = [this](const std::string& more) {
    return last_reply_to(
        {{"do", "settings"}, {"profiles", ""}, {"file", write("application.yml", R"(
spring.datasource.password: SECRET
spring.kafka:
  bootstrap-servers: SECRET:9092
  properties.sasl.jaas.config: SECRET
  producer.transaction-id-prefix: SECRET
  consumer:
    group-id: SECRET
    properties.group.instance.id: SECRET-${HOSTNAME:SECRET}
)" + more)}});
  };
  const Json read = settings_of("    max-poll-records: 7");
  EXPECT_THAT(
      read["settings"].get<std::vector<std::string>>(),
      testing::IsSupersetOf({"consumer.max.poll.records=7", "producer.transactional.id=payments"}));
  EXPECT_FALSE(has(read["settings"].dump(), "SECRET"));
  EXPECT_EQ(settings_of("    max-poll-records: SECRET")["kind"], "error");
}

TEST_F(Playground, AHandlersStatementWinsOverAFrameworksDefault) {
  const Json settings =
      last_reply_to(
          {{"do", "settings"},
           {"profiles", ""},
           {"file", write("application.yml", "spring.cloud.stream.bindings.pay-in-0.group: p")}})
          .at("settings");
  const auto summary_with = [&](const std::string& statement) {
    const std::string handler = statement + R"(
      function handle(record)
        if record.attempt < 5 then redis.get("a") error("not yet") end
        charge(record)
      end)";
    return last_reply_to({{"do", "run"},
                          {"name", "baseline"},
                          {"handler", write("mine.lua", handler)},
                          {"charge", "gateway"},
                          {"settings", settings}})
        .at("story")
        .at("summary");
  };
  EXPECT_TRUE(has(summary_with(""), "lost"));
  EXPECT_TRUE(has(summary_with("settings{client = {max_attempts = 5}}"), "SAFE"));
}

TEST_F(Playground, ASyntaxErrorNamesItsLine) {
  const Json reply =
      last_reply_to({{"do", "check"}, {"handler", write("mine.lua", "\nfunction handle(\n end")}});
  EXPECT_TRUE(has(reply["message"], "mine.lua:3:"));
}

}  // namespace
}  // namespace idemsim::test::requests_test
