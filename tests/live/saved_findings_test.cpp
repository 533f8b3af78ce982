// What the search of a real service saves, and how it is used again.
#include <nlohmann/json.hpp>

#include "tests/live/real_servers.hpp"
#include "tests/support/shell.hpp"

namespace idemsim::test::saved_findings_test {
namespace {

using Json = nlohmann::json;

class SavedFindings : public WithRealServers {
 protected:
  /// The service's code is a file in another folder, which its command does not name.
  void SetUp() override {
    WithRealServers::SetUp();
    const std::string script = R"sh(. ../code/recipe; export IDEMSIM_STRATEGY
      echo >>starts; [[ $(wc -l <starts) == 4 ]] && touch restarted; exec "$0")sh";
    const Json file{
        {"command", {"bash", "-c", script, IDEMSIM_SOURCE_DIR "/examples/live/consumer"}},
        {"topic", "orders"}};
    service = write("service/pay.service.json", file.dump());
  }
  void use_recipe(const std::string& name) const {
    write("code/recipe", "IDEMSIM_STRATEGY=" + name);
  }
  Output search(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"verify", service, "--set", "client.kind=librdkafka", "--set",
                                 "client.commit=sync-record", "--set", "client.max_attempts=3"});
    return idemsim(flags);
  }

  std::string service;
};
using DeepSavedFindings = SavedFindings;

TEST_F(SavedFindings, AreCheckedOnTheirServiceWithOneStartOfTheServers) {
  use_recipe("none");
  const std::string own_page = write("found/report.html", "my own page");
  const Output found = search({"--faults", "resend", "--fail-fast", "--save", folder / "found",
                               "--out", folder / "result.json"});
  ASSERT_EQ(found.code, 1) << found.err;
  EXPECT_TRUE(has(found.err, "VIOLATED"));
  EXPECT_EQ(contents_of(own_page), "my own page");
  EXPECT_TRUE(has(contents_of(folder / "found/report-2.html"), "VIOLATED"));
  const Json finding = Json::parse(contents_of(folder / "result.json"))["findings"][0];
  const std::string path = finding["path"];
  EXPECT_TRUE(has(idemsim({"check", path, "--expect", "safe"}).err, shell_word(service)));

  // The copy has the same order ids, and would look like a duplicate of the first.
  std::filesystem::copy(path, folder / "found/copy.json");
  const Output broken = idemsim({"check", folder / "found", "--service", service});
  EXPECT_EQ(broken.code, 1) << broken.err;
  EXPECT_TRUE(has(broken.out, "0 passed, 2 failed"));
  EXPECT_TRUE(has(broken.out, "idemsim live " + shell_word(path) + " --service"));
  EXPECT_EQ(broken.err.find("Waiting for the servers"),
            broken.err.rfind("Waiting for the servers"));
  use_recipe("gateway-key");
  const Output repaired = idemsim(arguments_of(finding["fix"]["command"]));
  EXPECT_EQ(repaired.code, 0) << repaired.out << repaired.err;
}

TEST_F(DeepSavedFindings, AreAcceptedByALaterSearchThatFindsNothingElse) {
  use_recipe("none");
  const auto search_with = [this](const std::string& faults, const std::string& flag) {
    return search({"--faults", faults, "--max-faults", "1", "--max-duration", "10s", "--no-fixes",
                   flag, folder / "known"});
  };
  ASSERT_EQ(search_with("resend", "--save").code, 1);
  const Output accepted = search_with("resend", "--accept");
  EXPECT_EQ(accepted.code, 0) << accepted.out << accepted.err;
  EXPECT_TRUE(has(accepted.out, "ACCEPTED"));
  EXPECT_TRUE(has(accepted.out, "double-charge (accepted)"));
  const Output more = search_with("resend,reset:gateway", "--accept");
  EXPECT_EQ(more.code, 1) << more.out << more.err;
  EXPECT_TRUE(has(more.out, "double-charge, caused by"));
}

TEST_F(DeepSavedFindings, ShardsAreMergedAndOnlyTheLatestRunOfEachCounts) {
  const auto run_shard = [this](const std::string& shard) {
    return search({"--faults", "reset:gateway,resend", "--max-duration", "1m", "--shard", shard,
                   "--db", folder / "part-{shard}.db"});
  };
  const std::vector<std::string> merge{"merge", folder / "part-1.db", folder / "part-2.db", "--db",
                                       folder / "all.db"};
  write("service/recipe", "IDEMSIM_STRATEGY=gateway-key; export IDEMSIM_STRATEGY_KEY=order-id");
  write("code/recipe", ". ./recipe");
  EXPECT_EQ(run_shard("1/2").code, 3);
  EXPECT_EQ(run_shard("2/2").code, 3);
  const Output safe = idemsim(merge);
  EXPECT_EQ(safe.code, 0) << safe.out << safe.err;
  EXPECT_EQ(idemsim({"report", folder / "all.db"}).out, safe.out);

  write("service/recipe", "IDEMSIM_STRATEGY=none");
  run_shard("1/2");
  EXPECT_TRUE(has(idemsim(merge).err, "the shards ran different versions of recipe"));
  run_shard("2/2");
  const Output violated = idemsim(merge);
  EXPECT_EQ(violated.code, 1) << violated.out << violated.err;
}

TEST_F(DeepSavedFindings, StoredCasesOfOtherCodeAreNotUsed) {
  const std::vector<std::string> flags{"--faults", "crash", "--db", folder / "a.db", "--fail-fast"};
  use_recipe("gateway-key");
  {
    const CtrlCWhenFileAppears user(folder / "service/restarted");
    ASSERT_EQ(search(flags).code, 3);
  }
  use_recipe("none");
  const Output output = search(flags);
  EXPECT_EQ(output.code, 1) << output.out << output.err;
  EXPECT_TRUE(has(output.err, "the service has changed since"));
  EXPECT_TRUE(has(output.err, "code/recipe"));
  EXPECT_FALSE(has(output.err, "Resuming"));
}

}  // namespace
}  // namespace idemsim::test::saved_findings_test
