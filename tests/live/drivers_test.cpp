// `verify` on the services in tests/live/service whose drivers dial production's addresses. Only
// idemsim's own servers answer those, inside its private network.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/live/real_servers.hpp"

namespace idemsim::test::drivers_test {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;

constexpr const char* python = IDEMSIM_SOURCE_DIR "/build/service-python/bin/python";
constexpr const char* service_in_go = IDEMSIM_SOURCE_DIR "/build/service-go";
constexpr const char* services = IDEMSIM_SOURCE_DIR "/tests/live/service/production.py";

class Drivers : public WithRealServers {
 protected:
  std::string file_for(std::vector<std::string> handler, const char* members) const {
    handler.insert(handler.begin(), {python, "-B", services});
    return file_for_command(handler, members);
  }

  std::string file_for_command(const std::vector<std::string>& command,
                               const std::string& members) const {
    // The first key of a MongoDB command is its name.
    nlohmann::ordered_json file{{"command", command}, {"topic", "orders"}, {"group", "payments"}};
    file.update(nlohmann::ordered_json::parse(members));
    write("tables.sql",
          "CREATE TABLE handled (id char(9) PRIMARY KEY); CREATE TABLE ledger (id char(9) PRIMARY "
          "KEY);");
    return write("pay.service.json", file.dump());
  }

  static constexpr const char* with_mysql = R"({"database": "mysql", "setup": {"sql": "tables.sql"},
      "effects": {"charge": {"sql": "SELECT count(*) FROM ledger WHERE id = '{order_id}'"}}})";
  static constexpr const char* with_mongodb = R"({"database": "mongodb",
      "setup": {"each_order": {"insert": "orders", "documents": [{"_id": "{order_id}"}]}},
      "effects": {"charge": {"mongodb": {"collection": "ledger", "filter": {"order": "{order_number}"}}}}})";
  static constexpr const char* with_stripe = R"({
      "events": {"cancellation": {"topic": "cancellations", "record": {"value": {"order": "{order_id}"}}}},
      "effects": {
        "charge": {"http": "POST https://api.stripe.com/v1/payment_intents", "like": "stripe"},
        "refund": {"http": "POST https://api.stripe.com/v1/refunds", "like": "stripe", "for": "cancellation"}}})";
};

// Only `scripts/test --deep` runs these.
using DeepDrivers = Drivers;

TEST_F(Drivers, AMySqlTransactionGoesOnAfterALockTimeout) {
  const Json result = verify(file_for({"on_mysql", "timeouts=ignore"}, with_mysql),
                             {"--faults", "fail:database", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("lost-order")) << result.dump(1);
  EXPECT_TRUE(has(result["findings"].dump(), "lock-timeout before charge"));
}

TEST_F(Drivers, AMongoDbTransactionSurvivesEveryError) {
  const Json result = verify(file_for({"on_mongodb"}, with_mongodb),
                             {"--faults", "fail:database", "--max-faults", "1"});
  EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
  EXPECT_TRUE(has(result["calls"].dump(), "commitTransaction"));
}

TEST_F(Drivers, ARefundThroughStripesSdkIsRepeatedAfterACrashUntilItHasAKey) {
  const Json result = verify(file_for({"on_stripe", "refund_key=no"}, with_stripe),
                             {"--faults", "crash", "--fail-fast", "--save", folder / "found"});
  ASSERT_THAT(result["violations"], ElementsAre("repeated-effect")) << result.dump(1);
  EXPECT_EQ(result["findings"].at(0)["world"], "cancellation-after-its-order");
  const Output repaired =
      idemsim({"check", folder / "found", "--service", file_for({"on_stripe"}, with_stripe)});
  EXPECT_EQ(repaired.code, 0) << repaired.out << repaired.err;
}

TEST_F(Drivers, PostgresRedisAndMailAnswerAtAnyAddressWithTls) {
  const Json result =
      verify(file_for({"on_postgres_and_redis"}, R"({"setup": {"after_start": "tables.sql"},
      "effects": {"charge": {"sql": "SELECT count(*) FROM ledger WHERE id = '{order_id}'"}, "receipt": {"smtp": true}}})"),
             {"--faults", "reset:gateway", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("repeated-effect")) << result.dump(1);
  EXPECT_TRUE(has(result["findings"].dump(), "sends a mail to <ann@example.com>"));
}

TEST_F(Drivers, AServiceMigratesAnEmptyDatabaseWithNoOtherInstanceInItsWay) {
  const std::string file = file_for(
      {"with_its_own_tables"},
      R"({"effects": {"charge": {"sql": "SELECT count(*) FROM ledger WHERE id = '{order_id}'"}}})");
  EXPECT_EQ(verify(file, {"--max-faults", "0"})["verdict"], "safe");
}

TEST_F(DeepDrivers, AFirstOrderMayTakeAsLongAsTheStartTimeout) {
  const std::string file =
      file_for({"with_its_own_tables", "warm_up=23"}, R"({"start_timeout": "1m",
      "effects": {"charge": {"sql": "SELECT count(*) FROM ledger WHERE id = '{order_id}'"}}})");
  EXPECT_EQ(verify(file, {"--max-faults", "0"})["verdict"], "safe");
}

TEST_F(DeepDrivers, TheSetUpCommandReachesTheDatabaseAtTheServicesOwnAddress) {
  Json members = Json::parse(with_mysql);
  members["setup"] = {{"command", {python, "-c", R"py(import pymysql
with pymysql.connect(host="db.internal", user="pay", password="secret", database="shop") as db:
    for table in "handled", "ledger": db.query("CREATE TABLE %s (id char(9))" % table))py"}}};
  EXPECT_EQ(
      verify(file_for({"on_mysql"}, members.dump().c_str()), {"--max-faults", "0"})["verdict"],
      "safe");
}

TEST_F(DeepDrivers, AMailCanBeTheCharge) {
  const Json result =
      verify(file_for({"on_postgres_and_redis"},
                      R"({"setup": {"sql": "tables.sql"}, "effects": {"charge": {"smtp": true}}})"),
             {"--faults", "reset:gateway", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("double-charge")) << result.dump(1);
}

TEST_F(DeepDrivers, ACorrectServiceOnMySqlSurvivesEveryFaultOfItsDatabase) {
  const Json result = verify(file_for({"on_mysql"}, with_mysql),
                             {"--faults", "fail:database,reset:database,crash"});
  EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
}

TEST_F(DeepDrivers, AGoServiceIsToldOfItsMissingTopicAndIsDraftedWithIt) {
  const std::string file = folder / "pay.service.json";
  std::vector<std::string> words{
      "new",        file,      "--record", write("sample.json", R"({"order_id": "17"})"),
      "--database", "mongodb", "--",       service_in_go,
      "mongodb"};
  EXPECT_TRUE(has(idemsim(words).err, "give --topic"));
  words.insert(words.begin() + 2, {"--topic", "instances"});
  const Output drafted = idemsim(words);
  ASSERT_EQ(drafted.code, 0) << drafted.err;
  EXPECT_TRUE(has(contents_of(file), R"("topic": "orders")"));
  EXPECT_TRUE(has(contents_of(file), "PUT https://crm.example/orders/*"));
}

TEST_F(DeepDrivers, TheDriversOfGoAndNodeSurviveEveryErrorOfEachDatabaseAndOfHttps) {
  using Command = std::vector<std::string>;
  for (const Command& program :
       {Command{service_in_go},
        Command{"node", IDEMSIM_SOURCE_DIR "/tests/live/service/node/service.js"}}) {
    for (const auto& [database, text] :
         {std::pair("mysql", with_mysql), {"mongodb", with_mongodb}}) {
      Command command = program;
      command.emplace_back(database);
      auto members = nlohmann::ordered_json::parse(text);
      members["topics"] = {"instances"};
      members["effects"]["crm"] = {{"http", "PUT https://crm.example/orders/*"},
                                   {"times", "at-least-once"}};
      const Json result = verify(file_for_command(command, members.dump()),
                                 {"--faults", "fail:database,fail:gateway", "--max-faults", "1"});
      EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
      for (const char* call : {"handled", "ledger", "PUT crm.example"})
        EXPECT_TRUE(has(result["calls"].dump(), call)) << program.back() << " on " << database;
    }
  }
}

// Each order is charged at most once either way, so only the invariant shows the bug.
TEST_F(DeepDrivers, ABrokenInvariantIsConfirmedOnANewDatabase) {
  const Json result = verify(file_for({"on_mysql", "timeouts=ignore"},
                                      R"json({"database": "mysql", "setup": {"sql": "tables.sql"},
      "effects": {"charge": {"sql": "SELECT count(*) FROM ledger WHERE id = '{order_id}'", "times": "at-most-once"}},
      "invariants": {"booked": {"sql": "SELECT (SELECT count(*) FROM ledger) = (SELECT count(*) FROM handled);"}}})json"),
                             {"--faults", "fail:database", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("broken-invariant")) << result.dump(1);
  EXPECT_TRUE(has(result["findings"].dump(), "lock-timeout before charge"));
}

TEST_F(DeepDrivers, ADraftedFilePlaysAFirstOrderAsItIs) {
  const std::string sample = write("sample.json", R"({"order_id": "17", "amount": 4999})");
  for (const auto& [handler, guess] :
       {std::pair("on_mongodb", R"("charge": {"mongodb": {"collection": "ledger")"),
        {"on_stripe", R"(/v1/payment_intents", "like": "stripe")"}}) {
    const std::string file = folder / (std::string(handler) + ".service.json");
    const Output drafted =
        idemsim({"new", file, "--record", sample, "--", python, "-B", services, handler});
    ASSERT_EQ(drafted.code, 0) << drafted.err;
    EXPECT_TRUE(has(contents_of(file), guess));
    EXPECT_EQ(contents_of(file).find(R"("topics": [")") != std::string::npos,
              std::string(handler) == "on_stripe");
    EXPECT_EQ(verify(file, {"--max-faults", "0"})["verdict"], "safe");
  }
}

TEST_F(DeepDrivers, ADraftTakesItsTablesFromAFlagAndFindsMySqlOnAnyPort) {
  const std::string file = folder / "pay.service.json";
  const std::string tables =
      write("tables.sql", "CREATE TABLE handled (id char(9)); CREATE TABLE ledger (id char(9));");
  const Output drafted =
      idemsim({"new", file, "--record", write("sample.json", R"({"order_id": "17"})"), "--setup",
               tables, "--", python, "-B", services, "on_mysql", "port=7003"});
  ASSERT_EQ(drafted.code, 0) << drafted.err;
  EXPECT_TRUE(has(contents_of(file), R"("addresses": {"db.internal:7003": "database"})"));
  EXPECT_TRUE(has(contents_of(file), R"("charge": {"sql": "SELECT count(*) FROM `ledger`)"));
  EXPECT_EQ(verify(file, {"--max-faults", "0"})["verdict"], "safe");
}

TEST_F(DeepDrivers, ADraftTakesNoSeedForAnEffectAndNamesTheUpdateThatItCannotCount) {
  const std::string file = folder / "pay.service.json";
  const Output drafted =
      idemsim({"new", file, "--record", write("sample.json", R"({"order_id": "17"})"), "--database",
               "mongodb", "--each-order",
               R"({"insert": "stock", "documents": [{"_id": "{order_id}", "left": 10}]})", "--",
               python, "-B", services, "takes_stock"});
  ASSERT_EQ(drafted.code, 0) << drafted.err;
  EXPECT_TRUE(has(drafted.out, "No effect was seen"));
  EXPECT_TRUE(has(contents_of(file), "count that change as the charge: update stock"));
}

TEST_F(DeepDrivers, AnEventThatNobodyReadsAndAMailThatNobodyCountsAreNotCovered) {
  const Json result = verify(file_for({"on_postgres_and_redis"}, R"({"setup": {"sql": "tables.sql"},
      "events": {"shipment": {"topic": "shipments", "record": {"value": "{order_id}"}}},
      "effects": {"charge": {"sql": "SELECT count(*) FROM ledger WHERE id = '{order_id}'"}}})"),
                             {"--faults", "reset:redis"});
  EXPECT_EQ(result["verdict"], "inconclusive");
  for (const char* gap : {"does not read the topic shipments", "no effect or stub: a mail"})
    EXPECT_TRUE(has(result["not_covered"].dump(), gap));
}

TEST_F(DeepDrivers, ASumShowsThatStockInMongoDbIsTakenTwice) {
  const Json result = verify(file_for({"takes_stock"}, R"({"database": "mongodb",
      "setup": {"each_order": {"insert": "stock", "documents": [{"_id": "{order_id}", "left": 10}]}},
      "effects": {"charge": {"mongodb": {"collection": "stock", "filter": {"_id": "{order_id}"},
                                         "sum": {"$subtract": [10, "$left"]}}}}})"),
                             {"--faults", "resend", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("double-charge")) << result.dump(1);
}

TEST_F(DeepDrivers, TwoWritesToMongoDbWithoutATransactionLoseAnOrder) {
  const Json result = verify(file_for({"on_mongodb", "transaction=no"}, with_mongodb),
                             {"--faults", "fail:database", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("lost-order")) << result.dump(1);
}

}  // namespace
}  // namespace idemsim::test::drivers_test
