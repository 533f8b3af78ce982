#include "reports/data/schema.hpp"

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/format/settings/settings.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::schema_test {
namespace {

using Json = nlohmann::json;

bool is_valid(const std::string& scenario) {
  using valijson::adapters::NlohmannJsonAdapter;
  const Json written = Json::parse(reports::scenario_schema());
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(written), schema);
  const Json json = Json::parse(scenario);
  return valijson::Validator().validate(schema, NlohmannJsonAdapter(json), nullptr);
}

TEST(Schema, TheShippedFileIsCurrent) {
  EXPECT_EQ(contents_of(IDEMSIM_SOURCE_DIR "/scenarios/scenario.schema.json"),
            idemsim({"list", "schema"}).out)
      << "`idemsim list schema` prints it";
}

TEST(Schema, AcceptsEveryShippedScenario) {
  const std::vector<std::string> folders{IDEMSIM_SOURCE_DIR "/scenarios",
                                         IDEMSIM_SOURCE_DIR "/examples/handlers",
                                         IDEMSIM_SOURCE_DIR "/cli/starters"};
  for (const auto& file : harness::ScenarioFile::load_all(folders))
    EXPECT_TRUE(is_valid(harness::to_json(file.root()))) << file.source();
}

TEST(Schema, RefusesTypicalMistakes) {
  for (const std::string mistake :
       {R"("stratgy": "none")", R"("strategy": "nnoe")", R"("deadline": "5")",
        R"("client": {"ack_mode": "each"})", R"("script": [{"at": "1s", "do": "explode"}])",
        R"("expect": {"none": ["double"]})"}) {
    EXPECT_FALSE(is_valid(R"({"workload": {"count": 1}, )" + mistake + "}")) << mistake;
  }
  EXPECT_FALSE(is_valid("{}"));
}

TEST(Schema, OffersOnlyWhatTheReaderTakes) {
  using Type = harness::Shape::Type;
  const std::map<Type, std::string_view> samples{
      {Type::flag, "true"},   {Type::count, "1"},     {Type::real, "0.5"},
      {Type::duration, "1s"}, {Type::latency, "1ms"}, {Type::milliseconds, "100"}};
  for (const harness::Setting& setting : harness::settings()) {
    std::vector offered(setting.shape.words.begin(), setting.shape.words.end());
    if (samples.contains(setting.shape.type) && setting.name != "client.backoff_multiplier")
      offered.push_back(samples.at(setting.shape.type));
    for (const std::string_view value : offered) {
      harness::Scenario scenario;
      if (setting.read == nullptr) continue;
      EXPECT_NO_THROW(setting.read(scenario, harness::flag_value(std::string(value), "test")))
          << setting.name << ' ' << value;
    }
  }
}

}  // namespace
}  // namespace idemsim::test::schema_test
