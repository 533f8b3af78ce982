// --db, `report`, shards and `merge`, and what a kill or a full disk leaves behind.
#include <csignal>

#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "harness/campaign/fingerprint.hpp"
#include "sim/hash.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::store_test {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

std::string query(const std::string& path, const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  sqlite3_busy_timeout(database, 10'000);
  std::string rows;
  const auto add = [](void* into, int /*count*/, char** values, char** /*names*/) {
    static_cast<std::string*>(into)->append(values[0]);
    return 0;
  };
  sqlite3_exec(database, sql.c_str(), add, &rows, nullptr);
  sqlite3_close(database);
  return rows;
}

class Store : public InFolder {
 protected:
  // In a process whose files cannot pass `bytes`. The kernel kills one that tries, or fails the
  // write.
  static int with_room_for(rlim_t bytes, bool killed, const Words& command) {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGXFSZ, killed ? +[](int) { raise(SIGKILL); } : SIG_IGN);
      const rlimit limit{bytes, bytes};
      setrlimit(RLIMIT_FSIZE, &limit);
      _exit(idemsim(command).code);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
  }
  std::string at(const std::string& name) const { return folder / name; }

  const Words compare{"compare", "crash-after-charge", "redis-outage", "--strategy", "none,inbox"};
  const Words explore{"explore",  "baseline",   "--strategy",   "redis-setnx",
                      "--faults", "crash,fail", "--max-faults", "2"};
  const Words verify{"verify", "redis-setnx",    "--set", "charge=database", "--faults",
                     "crash",  "--max-duration", "1m",    "--no-fixes"};
  const Words sweep{"sweep", "slow-batch", "--vary", "consumer.max.poll.records=1,500"};
};

TEST_F(Store, GivesEachReportAgain) {
  for (const auto& [command, formats] : std::vector<std::pair<Words, Words>>{
           {compare, {"html", "text", "json", "markdown", "csv", "junit"}},
           {sweep, {"html", "text", "csv"}},
           {explore, {"text", "json"}},
           {verify, {"text", "json", "junit", "md", "html"}},
           {{"run", "crash-after-charge"}, {"text", "json", "svg", "mermaid", "html"}}}) {
    idemsim(command + Words{"--db", at("a.db")});
    for (const std::string& format : formats) {
      EXPECT_EQ(idemsim({"report", at("a.db"), "--format", format}).out,
                idemsim(command + Words{"--format", format}).out)
          << command[0] << " as " << format;
    }
  }
  EXPECT_EQ(query(at("a.db"), "SELECT count(*) FROM runs WHERE campaign = 2"), "10");
  const std::string found = query(at("a.db"), "SELECT scenario FROM counterexamples LIMIT 1");
  EXPECT_EQ(idemsim({"check", write("found.json", found)}).code, 0);
}

TEST_F(Store, OpensVersionOne) {
  query(at("a.db"), contents_of(IDEMSIM_SOURCE_DIR "/tests/cli/stores/version-1.sql"));
  for (const auto& [campaign, format, part] :
       {std::array{"1", "html", "The answer"},
        {"1", "csv", "crash-after-charge,none,gateway,violated"},
        {"2", "html", "consumer.max.poll.records"},
        {"3", "text", "VIOLATED"},
        {"4", "mermaid", "CHARGES order 123 AGAIN"}}) {
    EXPECT_TRUE(
        has(idemsim({"report", at("a.db"), "--campaign", campaign, "--format", format}).out, part));
  }
}

TEST_F(Store, AStoredComparisonKeepsItsShippedHandler) {
  query(at("a.db"),
        contents_of(IDEMSIM_SOURCE_DIR "/tests/cli/stores/version-1-shipped-handlers.sql"));
  const std::string page = idemsim({"report", at("a.db"), "--format", "html"}).out;
  const std::size_t handler = page.find("idemsim verify safe-gateway-charge --set charge=gateway");
  EXPECT_LT(handler, page.find("idemsim verify claim-and-park"));
  EXPECT_TRUE(has(page, "parks an order whose outcome it cannot learn"));
  EXPECT_TRUE(has(page, R"(<th scope="row">safe-gateway-charge</th>)"));
}

TEST_F(Store, MergesShardsOfVersionOne) {
  query(at("a.db"), contents_of(IDEMSIM_SOURCE_DIR "/tests/cli/stores/version-1-shards.sql"));
  EXPECT_TRUE(
      has(idemsim({"report", at("a.db"), "--campaign", "1", "--format", "svg"}).out, "AGAIN"));
  // `merge` refuses the stores of other releases, although their format is the same.
  query(at("a.db"), fmt::format("UPDATE campaigns SET version = '{}'", harness::program_version()));
  for (const auto& [campaign, format, part] : {std::array{"2", "csv", "500,violated,double-charge"},
                                               {"3", "json", R"("complete": true)"},
                                               {"4", "html", "crash-after-charge under none"}}) {
    query(at("a.db"), fmt::format("UPDATE campaigns SET turn = (id = {})", campaign));
    const Output merged = idemsim({"merge", at("a.db"), "--format", format});
    EXPECT_TRUE(has(merged.out, part)) << merged.err;
  }
}

TEST_F(Store, AFingerprintDependsOnTheBuild) {
  EXPECT_EQ(harness::program_build().size(), harness::program_version().size() + 17);
  EXPECT_EQ(harness::fingerprint_of("x"),
            fmt::format("{:016x}", sim::hash_text(harness::program_build() + " x")));
}

TEST_F(Store, SaysWhenAnotherBuildWroteIt) {
  idemsim(sweep + Words{"--db", at("a.db")});
  const Output own = idemsim({"report", at("a.db")});
  EXPECT_EQ(own.err, "");
  query(at("a.db"), "UPDATE campaigns SET version = version || '0'");
  // The joined store must not pass the results off as this build's either.
  for (const Words& reader :
       {Words{"report", at("a.db")}, Words{"merge", at("a.db"), "--db", at("all.db")},
        Words{"report", at("all.db")}}) {
    const Output output = idemsim(reader);
    EXPECT_EQ(output.out, own.out);
    EXPECT_TRUE(has(output.err, "written by another build"));
  }
  idemsim(sweep + Words{"--db", at("b.db")});
  EXPECT_TRUE(has(idemsim({"merge", at("b.db"), at("a.db")}).err, "with the same build"));
}

TEST_F(Store, AMergeRunsTheSearchOfAnotherBuildAgain) {
  for (const Words& command : {explore, verify}) {
    const std::string store = at(command[0] + ".db");
    const Output own = idemsim(command + Words{"--db", store});
    query(store, "UPDATE pieces SET data = '{}'");
    EXPECT_TRUE(has(idemsim({"merge", store}).err, "is damaged"));
    query(store, "UPDATE campaigns SET version = version || '0'");
    const Output merged = idemsim({"merge", store, "--db", at("all.db")});
    EXPECT_EQ(merged.out, own.out);
    EXPECT_TRUE(has(merged.err, "the whole search is run again"));
    EXPECT_EQ(idemsim({"report", at("all.db")}).err, "");
  }
}

TEST_F(Store, RefusesDamagedResultsAndUnknownKinds) {
  const Words command = sweep + Words{"--seeds", "1", "--db", at("a.db")};
  idemsim(command);
  query(at("a.db"),
        "UPDATE campaigns SET result = replace(result, 'violated', 'odd'); UPDATE pieces SET data "
        "= '{}'");
  for (const Words& reader : {Words{"report", at("a.db")}, Words{"merge", at("a.db")}, command}) {
    const Output output = idemsim(reader);
    EXPECT_EQ(output.code, 2);
    EXPECT_TRUE(has(output.err, "is damaged"));
  }
  query(at("a.db"), "UPDATE campaigns SET kind = 'future'");
  EXPECT_TRUE(has(idemsim({"report", at("a.db")}).err, "needs a newer idemsim"));
}

TEST_F(Store, LeavesOtherFilesAlone) {
  query(at("other.db"), "CREATE TABLE customers (id)");
  EXPECT_TRUE(has(idemsim(sweep + Words{"--db", at("other.db")}).err, "not a results store"));
  EXPECT_EQ(idemsim(sweep + Words{"--db", write("notes.txt", "some notes of mine")}).code, 2);
  EXPECT_EQ(contents_of(at("notes.txt")), "some notes of mine");
  idemsim(sweep + Words{"--db", at("a.db")});
  query(at("a.db"), "PRAGMA user_version = 99");
  EXPECT_TRUE(has(idemsim({"report", at("a.db")}).err, "needs a newer idemsim"));
}

TEST_F(Store, AKillOrAFullDiskLeavesTheLastReportAndStoreWhole) {
  idemsim(sweep + Words{"--db", at("a.db"), "--out", at("a.html")});
  const std::string before = contents_of(at("a.html"));
  for (const bool killed : {false, true}) {
    const int ending = killed ? -SIGKILL : 2;
    EXPECT_EQ(with_room_for(5'000, killed, compare + Words{"--out", at("a.html")}), ending);
    EXPECT_EQ(contents_of(at("a.html")), before);
    for (const rlim_t spare : {0, 8'192, 40'960}) {
      const rlim_t room = std::filesystem::file_size(at("a.db")) + spare;
      EXPECT_EQ(with_room_for(room, killed, compare + Words{"--db", at("a.db")}), ending);
      EXPECT_EQ(idemsim({"report", at("a.db"), "--campaign", "1", "--format", "html"}).out, before);
      EXPECT_EQ(query(at("a.db"), "PRAGMA integrity_check"), "ok");
    }
  }
}

TEST_F(Store, ShardsMergeToTheReportOfOneProcess) {
  const Words random{"explore", "baseline", "--seeds", "200", "--max-duration", "2m"};
  for (const Words& command : {compare, sweep, explore, random, verify}) {
    Words merge{"merge", "--format", "json"};
    for (int shard = 1; shard <= 3; ++shard) {
      if (shard == 3) {
        const Output partial = idemsim(merge);
        EXPECT_EQ(partial.code, 3);
        EXPECT_TRUE(has(partial.err, "missing or unfinished: 3/3"));
      }
      merge.push_back(at(fmt::format("{}.db", shard)));
      idemsim(command + Words{"--shard", fmt::format("{}/3", shard), "--db", at("{shard}.db")});
    }
    const Output whole = idemsim(command + Words{"--format", "json"});
    const Output merged = idemsim(merge);
    EXPECT_EQ(merged.out, whole.out) << merged.err;
    EXPECT_EQ(merged.code, whole.code);
  }
  idemsim(sweep + Words{"--shard", "1/3", "--db", at("1.db")});
  EXPECT_TRUE(has(idemsim({"merge", at("1.db"), at("2.db")}).err, "different campaign"));
}

TEST_F(Store, AShardAloneIsNeverSafe) {
  const Words safe{"explore",  "baseline", "--strategy",     "gateway-key",
                   "--faults", "crash",    "--max-duration", "1m"};
  EXPECT_EQ(idemsim(safe).code, 0);
  EXPECT_EQ(idemsim(safe + Words{"--shard", "1/2", "--db", at("1.db")}).code, 3);
  EXPECT_EQ(idemsim({"merge", at("1.db")}).code, 3);
}

TEST_F(Store, ACampaignPlaysOnlyTheUnitsThatItLacks) {
  const std::string whole = idemsim(sweep + Words{"--db", at("a.db"), "--format", "csv"}).out;
  query(at("a.db"), "DELETE FROM pieces WHERE key > '4'; UPDATE campaigns SET result = NULL");
  EXPECT_EQ(idemsim({"report", at("a.db")}).code, 2);
  EXPECT_EQ(idemsim(sweep + Words{"--db", at("a.db"), "--format", "csv"}).out, whole);
  query(at("a.db"), "UPDATE pieces SET data = replace(data, 'idemsim run', 'recalled')");
  EXPECT_TRUE(has(idemsim(sweep + Words{"--db", at("a.db"), "--format", "csv"}).out, "recalled"));
}

}  // namespace
}  // namespace idemsim::test::store_test
