// The console always has the verdict, whatever becomes of --out, --save and --db.
#include <csignal>

#include <sys/resource.h>

#include "tests/support/command_line.hpp"

namespace idemsim::test::output_test {
namespace {

using Words = std::vector<std::string>;

Words with(Words command, const Words& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

class Results : public InFolder {
 protected:
  static Output with_room_for(rlim_t bytes, const Words& command) {
    rlimit earlier{};
    getrlimit(RLIMIT_FSIZE, &earlier);
    const rlimit limit{bytes, earlier.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
    Output output = idemsim(command);
    setrlimit(RLIMIT_FSIZE, &earlier);
    std::signal(SIGXFSZ, handler);
    return output;
  }

  struct Command {
    Words words;
    std::string verdict;
    int code;
  };
  const Words explore{"explore", "baseline", "--faults", "crash", "--max-duration", "1m"};
  const Words verify{"verify", "none", "--faults", "crash", "--max-duration", "1m", "--no-fixes"};
  const std::vector<Command> commands{
      {{"run", "crash-after-charge"}, "VIOLATED", 1},
      {{"run", "baseline"}, "SAFE", 0},
      {{"explain", "baseline"}, "SAFE", 0},
      {explore, "VIOLATED", 1},
      {verify, "VIOLATED", 1},
      {{"compare", "baseline", "--strategy", "none,inbox"}, "safe", 0},
      {{"sweep", "slow-batch", "--vary", "consumer.max.poll.records=1,500"}, "At ", 0}};
};

TEST_F(Results, WithOutTheConsoleHasTheVerdictAndTheFilesName) {
  const std::string file = folder / "result.json";
  for (const auto& [words, verdict, code] : commands) {
    const Output output = idemsim(with(words, {"--out", file}));
    EXPECT_EQ(output.code, code);
    EXPECT_TRUE(has(output.err, verdict));
    EXPECT_TRUE(has(output.err, "Wrote " + file));
  }
  for (const char* name : {"a.html", "a.svg"})
    EXPECT_TRUE(has(idemsim({"run", "baseline", "--out", folder / name}).err, "SAFE"));
}

TEST_F(Results, AFullDiskDoesNotCostTheVerdict) {
  for (const auto& [words, verdict, code] : commands) {
    const Output output = with_room_for(10, with(words, {"--out", folder / "result.json"}));
    EXPECT_EQ(output.code, code == 0 ? 2 : code);
    EXPECT_TRUE(has(output.out, verdict));
    EXPECT_TRUE(has(output.err, "result.json: cannot be written"));
  }
  for (const Words& search : {explore, verify}) {
    const Output output = with_room_for(10, with(search, {"--save", folder / "found"}));
    EXPECT_EQ(output.code, 1);
    EXPECT_TRUE(has(output.out, "VIOLATED"));
    EXPECT_FALSE(has(output.out, (folder / "found/").string()));
    EXPECT_TRUE(has(output.err, "cannot be written"));
  }
}

TEST_F(Results, AStoreThatFillsUpDoesNotCostTheVerdict) {
  const std::string store = folder / "a.db";
  for (const Words& command : {verify, Words{"run", "crash-after-charge", "--trace"},
                               Words{"explain", "crash-after-charge", "--max-duration", "1s"}}) {
    std::filesystem::remove(store);
    idemsim({"compare", "baseline", "--strategy", "none", "--db", store});
    const Output output =
        with_room_for(std::filesystem::file_size(store), with(command, {"--db", store}));
    EXPECT_EQ(output.code, 1) << output.err;
    EXPECT_TRUE(has(output.out, "VIOLATED"));
    EXPECT_TRUE(has(output.err, "error: " + store));
  }
}

TEST_F(Results, OutDoesNotOverwriteTheFileOfVariables) {
  const std::string variables = write("prod.txt", "A=1\n");
  EXPECT_TRUE(has(idemsim({"run", "baseline", "--env-file", variables, "--out", variables}).err,
                  "this command reads that file"));
}

TEST(Printable, EscapesEveryByteThatIsNotUtf8AndWhatXmlForbids) {
  EXPECT_EQ(printable("caf\xe9 \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xef\xbf\xbf \xe6\xb3"),
            R"(caf\xe9 \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \uffff \xe6\xb3)");
  EXPECT_EQ(printable("é 注 😀"), "é 注 😀");
}

TEST_F(Results, NoFormatHoldsAControlCharacterOrAByteThatIsNotUtf8) {
  const std::string handler = write("caf\xe9\x01.lua", R"(function handle(record)
  redis.set("caf\xe9\x01\xef\xbf\xbf" .. record.order_id, "\xff\0")
  charge(record)
end)");
  const Words search{"verify", handler, "--faults", "crash", "--max-duration", "1m", "--no-fixes"};
  const std::string store = folder / "a.db";
  ASSERT_EQ(idemsim(with(search, {"--db", store})).code, 1);
  for (const auto& [command, formats] : std::vector<std::pair<Words, Words>>{
           {search, {"text", "junit", "md", "html"}},
           {{"report", store}, {"junit"}},
           {{"run", "crash-after-charge", "--strategy", handler}, {"svg", "mermaid", "html"}},
           {{"check", "crash-after-charge", "--expect", "safe", "--strategy", handler}, {"junit"}},
           {{"compare", "crash-after-charge", "--strategy", handler},
            {"junit", "csv", "markdown"}}}) {
    for (const std::string& format : formats) {
      const Output output = idemsim(with(command, {"--format", format}));
      EXPECT_LT(output.code, 2) << output.err;
      std::istringstream lines(output.out);
      for (std::string line; std::getline(lines, line);) {
        if (line.ends_with('\r')) line.pop_back();
        ASSERT_EQ(printable(line), line) << command.front() << " as " << format;
      }
    }
  }
}

}  // namespace
}  // namespace idemsim::test::output_test
