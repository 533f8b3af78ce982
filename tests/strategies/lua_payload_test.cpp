// The user's own fields of a record: where they come from, and how they are sent on.
#include <gmock/gmock.h>

#include "harness/format/scenario/scenario_writer.hpp"
#include "strategies/catalogue/payload.hpp"
#include "tests/support/lua.hpp"

namespace idemsim::test::lua_payload_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view order_with_fields = R"("workload": {"orders": [{"id": "1",
    "value": {"account": "12", "quantity": 12, "gift": true, "code": "007", "note": "'5"},
    "headers": {"tenant": "t"}}]})";

TEST(Payload, AFieldKeepsItsTypeFromTheScenario) {
  const Played run = play_lua(R"(local value = record.value
      print(type(value.account), value.quantity + 1, value.gift, value.code, value.note,
            value.other, record.headers.tenant) charge(record))",
                              order_with_fields);
  EXPECT_THAT(logs_of(run), ElementsAre("string 13 true 007 '5 nil t"));
}

TEST(Payload, ASavedScenarioHasTheSameFields) {
  const harness::ScenarioFile file("{" + std::string(order_with_fields) + "}", "test");
  const harness::Scenario scenario = file.read();
  const harness::Scenario saved =
      harness::ScenarioFile(write_scenario(file, {}, scenario, nullptr), "saved").read();
  EXPECT_EQ(saved.workload.listed.at(0).value, scenario.workload.listed.at(0).value);
  EXPECT_EQ(saved.workload.listed.at(0).headers, Row("tenant", "t"));
}

TEST(Payload, AnOrderHasTheFirstDeclaredValueOfAFieldThatItLacks) {
  const Played run =
      play_file(R"(payload{account = {"7", "b"}, quantity = {min = 2, max = 5}}
      function handle(record)
        print(type(record.value.account), record.value.quantity) charge(record)
      end)",
                R"("workload": {"orders": [{"id": "1"}, {"id": "2", "value": {"quantity": 9}}]})");
  EXPECT_THAT(logs_of(run), ElementsAre("string 2", "string 9"));
}

TEST(Payload, OfAWideRangeTheEndsAndTheHandlersNumbersAreTried) {
  EXPECT_THAT(strategies::values_to_try({"quantity", {}, 0, 1000}, {40, 5000}),
              ElementsAre("0", "1", "39", "40", "41", "499", "500", "501", "999", "1000"));
}

TEST(Payload, OtherContentsAreSentOnAndStillCountForTheirOrder) {
  const Played run = play_file(R"(function handle(record)
        if record.headers.hop == 2 then
          print(record.key, record.value.total, record.value.account)
          return charge(record)
        end
        if record.headers.hop then return produce(record.topic, record, {headers = {hop = 2}}) end
        produce(record.topic, record, {key = "k", value = {total = 3}, headers = {hop = 1}})
      end)",
                               order_with_fields);
  EXPECT_THAT(logs_of(run), ElementsAre("k 3 nil"));
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(Payload, AMistakeIsRefusedWithItsCause) {
  const auto refusal = [](const std::string& top) {
    return refusal_of(top + " function handle() end");
  };
  EXPECT_THAT(refusal("payload{account = 'a'}"), HasSubstr("needs a list of values"));
  EXPECT_THAT(refusal("payload{quantity = {min = 5, max = 1}}"), HasSubstr("in order"));
  EXPECT_THAT(refusal("payload{quantity = {min = 5}}"), HasSubstr("in order"));
  EXPECT_THAT(refusal("payload{account = {{}}}"), HasSubstr("must be a string"));
  EXPECT_THAT(mistake_in("payload{}"), HasSubstr("at the top level"));
  EXPECT_THAT(refusal_of("function handle() end",
                         R"("workload": {"orders": [{"id": "1", "value": {"a": []}}]})"),
              HasSubstr("workload.orders[0].value.a"));
}

}  // namespace
}  // namespace idemsim::test::lua_payload_test
