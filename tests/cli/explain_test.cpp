#include <iterator>
#include <sstream>

#include <nlohmann/json.hpp>

#include "tests/support/command_line.hpp"

namespace idemsim::test::explain_test {
namespace {

using Json = nlohmann::json;

Output explain(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"explain", "--max-duration", "1s"});
  return idemsim(arguments);
}

// Joins the lines, so that a sentence matches wherever it was wrapped.
std::string unwrapped(const std::string& text) {
  std::istringstream words(text);
  std::string joined;
  for (std::string word; words >> word;) joined += word + " ";
  return joined;
}

Json change_in(const Json& json, std::string_view name) {
  for (const Json& change : json["changes"]) {
    if (change["change"].get<std::string>().starts_with(name)) return change;
  }
  return {};
}

TEST(Explain, SaysWhyEachDeliveryCameAbout) {
  for (const auto& [scenario, words] : std::vector<std::pair<std::string, std::string>>{
           {"scale-out-before-commit",
            "Delivery 2: the group rebalanced before A had committed the offset"},
           {"crash-before-charge", "Delivery 2: A died before it had committed the offset"},
           {"crash-before-charge",
            "In delivery 2 to A, the handler acknowledged the order without charging it."},
           {"gateway-timeout",
            "Delivery 2: the error handler retries after SocketTimeoutException"},
           {"gateway-timeout", "SocketTimeoutException, which does not cancel the charge"},
           {"slow-batch", ", 8 times"},
           {"zombie-consumer", "A's session timed out before it had committed the offset"},
           {"manual-replay", "Delivery 2: the group's offsets were reset"},
           {"producer-resend", "Delivery 2: the topic holds another record of the same order"},
           {"poison-pill", "throws DeserializationException"}}) {
    const Output output = explain({scenario});
    EXPECT_EQ(output.code, 1) << scenario;
    EXPECT_TRUE(has(unwrapped(output.out), words));
    expect_to_fit_a_terminal(output.out);
  }
}

TEST(Explain, TellsNeededFaultsFromTheRest) {
  const Json json = Json::parse(
      explain(
          {"baseline", "--format", "json", "--set",
           R"(script=[{"at": "0s", "do": "lose-data", "service": "redis"}, {"when": {"after": "charge"}, "do": "crash"}])"})
          .out);
  EXPECT_EQ(json["steps"][0]["needed"], false);
  EXPECT_EQ(json["steps"][1]["needed"], true);
}

TEST(Explain, SaysWhenEitherOfTwoFaultsWouldDo) {
  const Output output = explain(
      {"baseline", "--set",
       R"(script=[{"when": {"after": "charge"}, "do": "crash"}, {"at": "5m", "do": "rewind"}])"});
  EXPECT_TRUE(
      has(output.out, "Removing any one step does not help, but removing all of them does."));
}

TEST(Explain, KeepsTwoRecordsOfOneOrderApart) {
  const Output output = explain(
      {"baseline", "--set", "client.ack_mode=time", "--set",
       R"(script=[{"when": {"after": "charge"}, "do": "resend"}, {"when": {"after": "charge", "nth": 2}, "do": "crash"}])"});
  EXPECT_TRUE(has(output.out, "Delivery 4: B died before it had committed the offset"));
}

TEST(Explain, DoesNotCallItAFixToHarmAnotherOrder) {
  const std::vector<std::string> world{
      "baseline",
      "--format",
      "json",
      "--set",
      "workload.count=40",
      "--set",
      "workload.rate=4",
      "--set",
      "group.members=A",
      "--set",
      R"(script=[{"at": "2.22s", "do": "crash", "consumer": "A"}])"};
  for (const Json& change :
       Json::parse(explain(world).out).at("changes").get<std::vector<Json>>()) {
    EXPECT_EQ(change["effect"] == "fixes", change["violations"].empty()) << change;
  }
}

TEST(Explain, ListsTheChangesThatFixTheCaseAndWhatSearchStillFinds) {
  const Json json = Json::parse(explain({"scale-out-before-commit", "--format", "json"}).out);
  const Json revoke = change_in(json, "client.commit_on_revoke");
  EXPECT_EQ(revoke["effect"], "fixes");
  EXPECT_EQ(revoke["search"]["violations"][0], "double-charge");
  EXPECT_EQ(change_in(json, "client.max_attempts")["effect"], "no-help");
  for (const Json& change : json["changes"]) {
    std::istringstream words(change["command"].get<std::string>());
    EXPECT_EQ(idemsim({++std::istream_iterator<std::string>(words), {}}).code,
              change["effect"] == "fixes" ? 0 : 1)
        << change;
  }

  const auto effect = [](const char* scenario, std::string_view name) {
    return change_in(Json::parse(explain({scenario, "--format", "json"}).out), name)["effect"];
  };
  EXPECT_EQ(effect("ttl-expiry", "strategy.ttl"), "fixes");
  EXPECT_EQ(effect("crash-after-charge", "strategy.gateway_key"), "fixes");
  EXPECT_EQ(effect("poison-pill", "client.on_exhausted"), "fixes");
}

TEST(Explain, FollowsTheOrderThatItIsAskedFor) {
  const std::vector<std::string> world{
      "baseline", "--set", R"(workload.orders=[{"id": "a"}, {"id": "b", "at": "1m"}])", "--set",
      R"(script=[{"when": {"after": "charge", "order": "b"}, "do": "crash"}])"};
  const auto about = [&world](const char* order) {
    std::vector<std::string> arguments = world;
    arguments.insert(arguments.end(), {"--order", order});
    return explain(arguments);
  };
  EXPECT_TRUE(has(explain(world).out, "WHAT HAPPENED TO ORDER b"));
  EXPECT_TRUE(has(about("a").out, "Nothing went wrong with order a"));
  EXPECT_EQ(about("c").code, 2);
}

}  // namespace
}  // namespace idemsim::test::explain_test
