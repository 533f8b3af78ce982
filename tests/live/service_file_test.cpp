// Reading a service file. No server starts here.
#include "live/service/service_file.hpp"

#include <gmock/gmock.h>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "harness/format/scenario/scenario_file.hpp"
#include "live/service/order_ids.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::service_file_test {
namespace {

using Json = nlohmann::json;
using ServiceFiles = InFolder;

bool fits_the_schema(const std::string& text) {
  using valijson::adapters::NlohmannJsonAdapter;
  const Json written = Json::parse(idemsim({"list", "service-schema"}).out);
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(written), schema);
  const Json json = Json::parse(text);
  return valijson::Validator().validate(schema, NlohmannJsonAdapter(json), nullptr);
}

// The file is of format 1, and has every key. It must keep its meaning in every later release.
TEST_F(ServiceFiles, OfTheFirstFormatAreReadWhole) {
  write("schema.sql",
        "\xEF\xBB\xBF"
        "CREATE TABLE ledger (order_id uuid);\r\n");
  const live::ServiceFile service = live::read_service_file(write("pay.service.json", R"json({
    "format": 1, "command": ["./run", "--port={port}", "${HOME}", "{{literal}"], "env": {"POOL": 4},
    "topic": "orders", "group": "payments", "dead_letter_topic": "orders.DLT",
    "record": {"key": null, "headers": {"id": "{event_uuid}"},
               "value": {"order": "{order_id}", "number": "{order_number}", "cents": "{amount}"}},
    "setup": {"sql": "schema.sql", "command": ["migrate"], "each_order": "SELECT '{order_id}'"},
    "effects": {"receipt": {"topic": "done", "times": "at-least-once"},
                "mail": {"http": "POST /mail", "idempotency_header": "Key", "status": 202, "reply": "ok"},
                "charge": {"sql": "SELECT count(*) FROM ledger WHERE order_id = '{order_uuid}'"}},
    "stubs": {"GET /rates?from=*": {"rate": 1}},
    "parked": {"sql": "SELECT count(*) FROM review WHERE id = {order_number}"},
    "private_network": false})json"));

  EXPECT_TRUE(fits_the_schema(service.contents));
  EXPECT_EQ(service.name(), "pay");
  EXPECT_EQ(service.setup.sql->text, "CREATE TABLE ledger (order_id uuid);\r\n");
  EXPECT_EQ(service.env.at("POOL"), "4");
  EXPECT_EQ(service.charge().kind, live::Effect::Kind::query);
  EXPECT_FALSE(service.effects.at(1).is_too_many(2));
  EXPECT_EQ(service.effects.at(2).status, 202U);
  EXPECT_TRUE(service.stubs.at(0).route.matches("GET", "/rates?from=EUR"));
  EXPECT_FALSE(service.stubs.at(0).route.matches("GET", "/ratesXfrom=EUR"));
  EXPECT_FALSE(service.private_network);

  std::vector<std::string> command;
  command.reserve(service.command.size());
  for (const std::string& word : service.command)
    command.push_back(live::filled(word, {{"port", "80"}}));
  EXPECT_THAT(command, testing::ElementsAre("./run", "--port=80", "${HOME}", "{literal}"));
  EXPECT_EQ(Json::parse(
                live::rendered(*service.record.value, live::placeholders_of(live::fresh_order(7)))),
            Json({{"order", "730000007"}, {"number", 730000007}, {"cents", 4999}}));
}

TEST_F(ServiceFiles, WithAMistakeAreRefusedWithItsPlaceAndCause) {
  for (const auto& [mistake, message] : std::vector<std::pair<std::string, std::string>>{
           {R"("grup": "a")", R"(did you mean "group"?)"},
           {R"("format": 2)", "needs a newer idemsim"},
           {R"("env": {"A": "{http_ur}"})", R"(env.A: unknown placeholder "http_ur")"},
           {R"("record": {"value": {"id": "{orderId}"}})", R"(did you mean "order_id"?)"},
           {R"("record": {"key": "k", "value": "{amount}"})", "must name the order"},
           {R"("record": {"value": 1, "value_from": ["a"]})", "not both"},
           {R"("setup": {"sql": "missing.sql"})", "missing.sql"},
           {R"("setup": {"command": "make db"})", "expected a list of the program"},
           {R"("effects": {"charge": {"http": "/pay"}})", "expected a method and a path"},
           {R"("effects": {"charge": {"sql": "SELECT 1"}})", "must name the order"},
           {R"("effects": {"charge": {"http": "GET /", "topic": "a"}})", "exactly one of"},
           {R"("effects": {"a": {"topic": "orders"}})", "cannot be the topic of the orders"},
           {R"("effects": {"a": {"topic": ["b", "orders"]}})", "cannot be the topic of the orders"},
           {R"("effects": {"a": {"mongodb": {}}})", R"(needs "database": "mongodb")"},
           {R"("addresses": {"db:7001": "oracle"})", R"(unknown server "oracle")"},
           {R"("files": {"a.yml": "missing.yml"})", "missing.yml"},
           {R"("effects": {"a": {"topic": "b"}, "c": {"topic": "b"}})", "counts the same thing"},
           {R"("effects": {"a": {"topic": "b", "times": "twice"}})", "at-least-once"}}) {
    const Output output = idemsim(
        {"verify", write("a.service.json",
                         "{\"command\": [\"true\"], \"topic\": \"orders\",\n" + mistake + "}")});
    EXPECT_EQ(output.code, 2) << mistake;
    EXPECT_TRUE(has(output.err, "a.service.json:2"));
    EXPECT_TRUE(has(output.err, message));
  }
}

TEST_F(ServiceFiles, AreNotTakenForScenarios) {
  const std::string path = folder / "new.service.json";
  ASSERT_EQ(idemsim({"new", path}).code, 0);
  EXPECT_TRUE(fits_the_schema(live::read_service_file(path).contents));
  EXPECT_FALSE(fits_the_schema(R"({"command": ["a"], "topic": "b", "effects": {"charge": {}}})"));
  EXPECT_TRUE(has(idemsim({"run", path}).err, "this is a service file"));

  ASSERT_EQ(idemsim({"new", folder / "scenario.json"}).code, 0);
  EXPECT_EQ(idemsim({"check", folder}).code, 0);
}

TEST(LongIds, KeepWhichOrdersShareAnIdAndWhereEachGoes) {
  harness::Scenario scenario = harness::ScenarioFile(R"({"workload": {"orders": [
      {"id": "123", "partition": 2}, {"id": "x'; DROP", "order_id": "123"}, {"id": "731000123"}]}})",
                                                     "ids")
                                   .read();
  live::give_long_ids(scenario);
  const std::vector<Payment>& orders = scenario.workload.listed;
  EXPECT_EQ(orders.at(0).id, "731000123");
  EXPECT_EQ(orders.at(0).partition, Partition{2});
  EXPECT_EQ(orders.at(1).id, "731000000");
  EXPECT_EQ(orders.at(1).event_id, "evt-731000000");
  EXPECT_EQ(orders.at(1).order_id, "731000123");
  EXPECT_EQ(orders.at(2).id, "731000124");
}

}  // namespace
}  // namespace idemsim::test::service_file_test
