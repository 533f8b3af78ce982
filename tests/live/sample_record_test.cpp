// Which fields of a sample are taken for ids. No server starts here.
#include "live/service/sample_record.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/command_line.hpp"

namespace idemsim::test::sample_record_test {
namespace {

using Json = nlohmann::json;
using Samples = InFolder;

TEST_F(Samples, GetPlaceholdersOfTheFormThatTheirIdsHave) {
  for (
      const auto& [sample, record] : std::vector<std::pair<std::string, std::string>>{
          {R"({"order_id": 17, "quantity": 17, "note": "{gift}", "customer": {"id": 4}})",
           R"({"value": {"order_id": "{order_number}", "quantity": 17, "note": "{{gift}", "customer": {"id": 4}}})"},
          {R"({"id": "3f2b8c1e-9d4a-4c6b-8e2f-1a7d5c9b0e34", "data": {"orderId": "65f1a2b3c4d5e6f708192a3b"}})",
           R"({"value": {"id": "{event_uuid}", "data": {"orderId": "{order_object_id}"}}})"},
          {R"({"body": "Request 3f2b8c1e-9d4a-4c6b-8e2f-1a7d5c9b0e34 is granted", "link": "/r/3f2b8c1e-9d4a-4c6b-8e2f-1a7d5c9b0e34"})",
           R"({"value": {"body": "Request {order_uuid} is granted", "link": "/r/{order_uuid}"}})"},
          {R"({"id": "", "paymentId": "p-{order_id}", "sum": "{amount}", "note": ""})",
           R"({"value": {"id": "{order_id}", "paymentId": "p-{order_id}", "sum": "{amount}", "note": ""}})"},
          {R"({"paid": 5, "PersonId": 4711})",
           R"({"value": {"paid": 5, "PersonId": "{order_number}"}})"},
          {R"({"key": "", "value_from": ["encode", "{order_id}"]})",
           R"({"key": "", "value_from": ["encode", "{order_id}"]})"},
          {R"({"topic": "a", "key": "o-1", "headers": {"event-id": "e-9"}, "value": {"id": "o-1", "value": 5}})",
           R"({"key": "{order_id}", "headers": {"event-id": "{event_id}"}, "value": {"id": "{order_id}", "value": 5}})"}})
    EXPECT_EQ(Json::parse(to_json(live::parse_sample_record(sample, "sample").record)),
              Json::parse(record));
}

TEST_F(Samples, ThatAreNoOrderAreRefusedBeforeAnyServerStarts) {
  for (const auto& [sample, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[1]", "must be a JSON object"},
           {R"({"amount": 1})", "does not look like an order"},
           {"order 1", "sample.json:1"}}) {
    const Output output = idemsim(
        {"new", folder / "a.service.json", "--record", write("sample.json", sample), "--", "true"});
    EXPECT_EQ(output.code, 2);
    EXPECT_TRUE(has(output.err, cause));
    EXPECT_FALSE(std::filesystem::exists(folder / "a.service.json"));
  }
}

}  // namespace
}  // namespace idemsim::test::sample_record_test
