// Runs every command that a message offers, and then the commands that those print. A new message
// needs a step in the last test that provokes it, and a row in `claims` for what it promises.
#include <functional>
#include <map>
#include <regex>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/spec/names.hpp"
#include "reports/documents/verify_document.hpp"
#include "reports/text/verify_text.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/offers.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/verifying.hpp"

namespace idemsim::test::offered_commands_test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// At full size some of the commands take a minute, so these flags are added to them.
constexpr const char* few_faults = " --faults crash --max-duration 10s";
constexpr const char* quickly = " --faults crash --max-duration 10s --effort quick";
constexpr const char* without_fixes =
    " --faults crash --max-duration 10s --effort quick --no-fixes";
constexpr const char* one_cell = " crash-after-charge --strategy none";

/// Types commands in the current folder, and follows up whatever they offer.
class User {
 public:
  /// A command is run only once with the same files, which is how the following comes to an end.
  Output run(const std::string& command);
  void read(const std::string& text, const std::string& printed_by);
  /// For commands that write or change the user's own files.
  void in_a_copy_of_the_folder(const std::function<void()>& act);

  bool has_read(const MessageSite& site) const {
    return std::ranges::any_of(texts_, [&](const std::string& text) { return site.is_in(text); });
  }
  bool has_checked(std::string_view claim) const { return checked_.contains(claim); }

 private:
  std::map<Words, Output> outputs_;
  std::set<std::string> texts_;
  std::set<std::string_view> checked_;
  int copies_ = 0;
};

struct Message : Offer {
  std::string text;
  std::string printed_by;
};

using Check = std::function<void(User&, const Message&)>;

struct Claim {
  /// A part of the message, in which the command stands between « and ».
  std::string_view words;
  Check check;
};

void expect_output(const Output& output, int code, std::string_view part) {
  EXPECT_EQ(output.code, code) << output.out << output.err;
  EXPECT_TRUE(has(unwrapped(output.out + output.err), part));
}

std::string text_between(const std::string& text, std::string_view from, std::string_view to) {
  EXPECT_TRUE(has(text, from));
  const std::size_t start = std::min(text.rfind(from) + from.size(), text.size());
  return text.substr(start, text.find(to, start) - start);
}

std::string operand_of(const std::string& command) { return arguments_of(command).at(1); }

void expect_to_parse(const std::string& typed) {
  const Words words = arguments_of(typed);
  const auto command = std::ranges::find(all_commands(), words.at(0), &cli::Command::name);
  ASSERT_NE(command, all_commands().end()) << typed;
  std::ostringstream unused;
  // A sentence may only name a command, and leave its operands to the reader.
  if (words.size() == 1) return;
  EXPECT_NO_THROW(cli::parse(*command, {words.begin() + 1, words.end()}, unused, unused)) << typed;
}

/// `added` is what the sentence leaves to the reader, or the flags that shorten the command.
Check gives(int code, const std::string& part, const std::string& added = "") {
  return [=](User& user, const Message& message) {
    expect_output(user.run(message.command + added), code, part);
  };
}

Check writes(const std::string& file, int code, const std::string& part,
             const std::string& added = "") {
  return [=](User& user, const Message& message) {
    user.in_a_copy_of_the_folder([&] {
      fs::remove(file);
      const Output output = idemsim(arguments_of(message.command + added));
      EXPECT_EQ(output.code, code) << output.err;
      EXPECT_TRUE(has(contents_of(file), part));
      user.read(output.out + output.err, message.command + added);
      if (!file.ends_with(".html")) user.read(contents_of(file), message.command + added);
    });
  };
}

void needs_real_servers(User& /*user*/, const Message& message) {
  expect_to_parse(message.command);
}

void names_files_for_real_servers(User& /*user*/, const Message& message) {
  expect_to_parse(message.command);
  for (const std::string& word : arguments_of(message.command))
    EXPECT_TRUE(!word.ends_with(".json") || fs::exists(word)) << word;
}

void takes_the_service_file(User& /*user*/, const Message& message) {
  const std::string flag = message.command.ends_with("live") ? " baseline --service " : " ";
  expect_to_parse(message.command + flag + shell_word(operand_of(message.printed_by)));
}

void shows_its_help(User& user, const Message& message) {
  expect_output(user.run(message.command), 0, "Usage: idemsim " + arguments_of(message.command)[0]);
}

void explains_each_command(User& user, const Message& message) {
  for (const cli::Command& command : all_commands()) {
    Message filled = message;
    boost::replace_all(filled.command, "COMMAND", command.name);
    shows_its_help(user, filled);
  }
}

void runs_the_first_scenario_listed(User& user, const Message& message) {
  const std::string name = text_between(message.after.substr(0, 60), "): ", " ");
  const Output output = user.run(boost::replace_all_copy(message.command, "NAME", name));
  EXPECT_THAT(output.code, testing::AnyOf(0, 1)) << output.err;
  EXPECT_TRUE(has(unwrapped(output.out), "Scenario " + name));
}

/// `form` is how the message gives the name of the violation. The last one before the command
/// counts.
Check shows_the_violation(const std::string& form) {
  return [=](User& user, const Message& message) {
    std::map<std::size_t, std::string_view> named;
    for (const std::string_view name : harness::names<Violation>)
      named[message.before.rfind(boost::replace_all_copy(form, "VIOLATION", name))] = name;
    named.erase(std::string::npos);
    ASSERT_FALSE(named.empty());
    const Output output = user.run(message.command);
    EXPECT_EQ(output.code, 1) << output.err;
    EXPECT_TRUE(has(text_between(output.out, "\nViolations", "\n"), named.rbegin()->second));
  };
}

void gives_the_lessons_answer(User& user, const Message& message) {
  const Output output = user.run(message.command);
  const char answer = message.after.at(message.after.find("The answer is ") + 14);
  const std::map<char, std::string> results{{'a', "^SAFE"},
                                            {'b', "Violations double-charge"},
                                            {'c', "Violations lost-order|1 dead-lettered"},
                                            {'d', "Violations stall"}};
  EXPECT_THAT(unwrapped(output.out), testing::ContainsRegex(results.at(answer))) << output.err;
}

void shows_the_next_lesson(User& user, const Message& message) {
  const int shown = std::stoi(text_between(message.before, "LESSON ", " "));
  expect_output(user.run(message.command), 0, fmt::format("LESSON {} of", shown + 1));
}

void writes_the_exercise(User& user, const Message& message) {
  const std::string name = message.command.substr(message.command.rfind(' ') + 1);
  writes(name + ".lua", 0, "function handle")(user, message);
}

// The handler is still broken, so the exercise must be failed.
void grades_the_exercise(User& user, const Message& message) {
  const Output output = idemsim(arguments_of(message.command));
  expect_output(output, 1, "NOT YET");
  user.read(output.out, message.command);
}

void verifies_the_new_handler(User& user, const Message& message) {
  const std::string file = operand_of(message.printed_by);
  const std::string command =
      boost::replace_all_copy(message.command, "FILE.lua", shell_word(file));
  EXPECT_TRUE(fs::equivalent(operand_of(command), file));
  const bool is_safe = boost::contains(message.printed_by, "--like safe-") ||
                       boost::contains(message.printed_by, "--like inbox --set charge=database");
  expect_output(user.run(command + quickly), is_safe ? 0 : 1,
                (is_safe ? "SAFE: " : "VIOLATED: ") + fs::path(file).stem().string());
}

Check takes_the_new_file(int code, const std::string& part, const std::string& added = "") {
  return [=](User& user, const Message& message) {
    gives(code, part, " " + shell_word(operand_of(message.printed_by)) + added)(user, message);
  };
}

void saves_each_finding(User& user, const Message& message) {
  const Output output = user.run(message.command);
  expect_output(output, 1, message.before.substr(0, message.before.find(" 1. ")));
  const auto count = [](const std::string& text, std::string_view part) {
    Words found;
    return boost::find_all(found, text, part).size();
  };
  EXPECT_EQ(count(output.out, "Replay: "), count(message.text, ", caused by the "));
}

void passes_with_the_change(User& user, const Message& message) {
  user.in_a_copy_of_the_folder([&] {
    const std::string shown =
        text_between(message.text, "The change to the handler:", "  Make the");
    std::ofstream("fix.patch") << boost::replace_all_copy(shown, "\n    ", "\n").substr(1);
    const std::string patch =
        "patch --quiet --fuzz 0 " + shell_word(operand_of(message.command)) + " fix.patch";
    // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): as a user would apply it.
    ASSERT_EQ(std::system(patch.c_str()), 0) << shown;
    expect_output(user.run(message.command), 0, "SAFE: ");
  });
}

void joins_the_shards(User& user, const Message& message) {
  const std::string whole =
      std::regex_replace(message.printed_by, std::regex(" --shard [^ ]+ --db [^ ]+"), "");
  std::string merge = message.command;
  user.in_a_copy_of_the_folder([&] {
    for (const int shard : {1, 2}) {
      idemsim(arguments_of(fmt::format("{0} --shard {1}/2 --db 'shard {1}.db'", whole, shard)));
      merge += fmt::format(" 'shard {}.db'", shard);
    }
    const Output merged = idemsim(arguments_of(merge));
    const Output in_one_go = user.run(whole);
    EXPECT_EQ(merged.code, in_one_go.code) << merged.err;
    EXPECT_EQ(merged.out, in_one_go.out);
  });
}

// The rows for the examples in the help. They name the files that `write_the_users_files` writes.
std::vector<Claim> claims_of_the_help() {
  const std::string little_time = " --max-duration 1s";
  return {
      {"«idemsim verify mine.lua»", gives(1, "VIOLATED: mine can charge an order twice", quickly)},
      {"«idemsim verify mine.lua --save found/»",
       gives(1, "Replay: idemsim run found/", without_fixes)},
      {"«idemsim verify mine.lua --config application.yml --out report.html»",
       writes("report.html", 1, "max.poll.records=7", without_fixes)},
      {"«idemsim verify inbox --set charge=database»", gives(0, "SAFE: inbox", quickly)},
      {"«idemsim verify pipeline.json»",
       gives(0, "had each effect as often as it should", " --max-faults 0 --effort quick")},
      {"«idemsim run scale-out-before-commit»", gives(1, "was charged twice")},
      {"«idemsim run scale-out-before-commit --strategy db-unique-key»", gives(0, "SAFE")},
      {"«idemsim run crash-after-charge»", gives(1, "with a gateway charge")},
      {"«idemsim run crash-after-charge --set charge=database»", gives(0, "a database charge")},
      {"«idemsim run poison-pill --describe-at 10m»", gives(1, "CURRENT-OFFSET")},
      {"«idemsim compare --out report.html»", writes("report.html", 0, "<html", one_cell)},
      {"«idemsim compare mine.json --strategy mine.lua,inbox --seeds 20»", gives(0, "inbox")},
      {"«idemsim compare --strategy mine.lua --config old.yml --config new.yml»",
       gives(0, "new.yml")},
      {"«idemsim compare --db results.db»", gives(0, "THE FIRST FAILURE", one_cell)},
      {"«idemsim report results.db --out report.html»",
       writes("report.html", 0, "crash-after-charge")},
      {"«idemsim new mine.json»", writes("mine.json", 0, "\"workload\"")},
      {"«idemsim new payments.service.json»", writes("payments.service.json", 0, "\"command\"")},
      {"«idemsim new mine.lua»", writes("mine.lua", 0, "function handle")},
      {"«idemsim new mine.lua --like redis-setnx»", writes("mine.lua", 0, "redis.set_nx(")},
      {"«idemsim new mine.lua --like safe-gateway-charge»", writes("mine.lua", 0, "park(")},
      {"«idemsim new mine.lua --like inbox --set charge=database»",
       writes("mine.lua", 0, "charge = \"database\"")},
      {"«idemsim check found/ --strategy mine.lua --expect safe»", gives(1, "FAIL found/")},
      {"«idemsim check scenarios/»", gives(0, "2 passed, 0 failed")},
      {"«idemsim check crash-after-charge --seed 7»", gives(0, " passed, 0 failed")},
      {"«idemsim explain scale-out-before-commit»", gives(1, "WHAT FIXES IT?", little_time)},
      {"«idemsim explain slow-batch --order 2»", gives(1, "HAPPENED TO ORDER 2", little_time)},
      {"«idemsim explore baseline --strategy redis-setnx --save found/»",
       gives(1, "Replay idemsim run found/", few_faults)},
      {"«idemsim explore baseline --strategy inbox --set charge=database --max-faults 2»",
       gives(0, "SAFE", few_faults)},
      {"«idemsim explore baseline --set workload.count=1000 --seeds 200»",
       gives(1, "VIOLATED", " --fail-fast")},
      {"«idemsim explore baseline --max-faults 2 --shard 1/2 --db part-1.db»",
       gives(1, "only one shard", few_faults)},
      {"«idemsim explore baseline --max-faults 2 --shard 2/2 --db part-2.db»",
       gives(1, "only one shard", few_faults)},
      {"«idemsim merge part-*.db --db all.db»", gives(1, "an order is charged twice")},
      {"«idemsim sweep ttl-against-memory --vary strategy.ttl=", gives(0, "15m", " --seeds 1")},
      {"«idemsim sweep poll-interval-overrun --vary consumer.max.poll", gives(0, "300")},
      {"«idemsim sweep slow-database --set charge=gateway --vary database.pool_size=",
       gives(0, "database.pool_size", " --seeds 1")},
      {"«idemsim config src/main/resources/application.yml --profile prod»",
       gives(0, "max.poll.records 9")},
      {"«idemsim learn»", gives(0, "LESSON 1 of")},
      {"«idemsim learn --out lessons.html»", writes("lessons.html", 0, "Exercises")},
      {"«idemsim learn --exercise 1»", writes("check-then-insert.lua", 0, "function handle")},
      {"«idemsim verify payments.service.json --save found/»", needs_real_servers},
      {"«idemsim check found/ --service payments.service.json»", needs_real_servers},
      {".service.json --record ", needs_real_servers},
      {"«idemsim live crash-after-charge --", needs_real_servers}};
}

// The first row whose words are in the message counts.
std::vector<Claim> claims() {
  std::vector<Claim> all{
      // Errors, and the prose of the help.
      {"«idemsim COMMAND --help»` explains a command", explains_each_command},
      {" --help»`)", shows_its_help},
      {"«idemsim list settings»", gives(0, "client.max_attempts")},
      {"«idemsim list script»` every fault", gives(0, "crash")},
      {"A name from `«idemsim list strategies»", gives(0, "db-unique-key")},
      {"«idemsim list scenarios»` shows more", gives(0, "incidents")},
      {"a name from `«idemsim list»", gives(0, "crash-after-charge")},
      {"(«idemsim run NAME»)", runs_the_first_scenario_listed},
      {"«idemsim new NAME.service.json»` writes", writes("NAME.service.json", 0, "\"command\"")},
      {"one that passes `«idemsim verify»`: safe-gateway-charge",
       gives(0, "SAFE: ", std::string(" safe-gateway-charge") + quickly)},
      {"for `«idemsim merge»` to", gives(0, "--shard runs", " --help")},
      {"«idemsim merge»` joins the shards", joins_the_shards},
      {"no shards; try `«idemsim report»", gives(0, "was charged twice", " 'one run.db'")},
      {"a world of your own, use `«idemsim explore»",
       gives(1, "VIOLATED", std::string(" baseline --set workload.count=2") + few_faults)},

      // New files.
      {"«idemsim live --setup»", needs_real_servers},
      {"live --setup «idemsim verify ", names_files_for_real_servers},
      {"Edit it, and then: «idemsim verify ", verifies_the_new_handler},
      {"Check this handler with `«idemsim verify FILE.lua»", verifies_the_new_handler},
      {"Edit it, and then: «idemsim run ", gives(1, "was charged twice")},
      {".json «idemsim check mine.json»", gives(0, "2 passed, 0 failed")},
      {"' «idemsim check './-", gives(0, "2 passed, 0 failed")},
      {"«idemsim explore»` finds steps", takes_the_new_file(1, "COUNTEREXAMPLE", few_faults)},
      {"«idemsim check»` requires exactly", takes_the_new_file(0, "2 passed, 0 failed")},
      {"A listener that passes `«idemsim verify»", takes_the_new_file(0, "SAFE: ", quickly)},
      {"and run: «idemsim verify mine.lua --config 'my", gives(1, "Fix: ", quickly)},
      {"and run: «idemsim verify mine.lua --config ", gives(1, "VIOLATED: mine", without_fixes)},

      // Findings and fixes.
      {"To replay a finding with `«idemsim run»",
       gives(1, "Violations double-charge", " found/mine-double-charge.json")},
      {"«idemsim run»` tells it from the saved file",
       gives(1, "What happened to order", " found/mine-double-charge.json")},
      {"save each as a scenario file: «", saves_each_finding},
      {"Replay: «", shows_the_violation(". VIOLATION, caused by")},
      {"Replay «", shows_the_violation("COUNTEREXAMPLE: VIOLATION")},
      {"Replay a limit: «", gives(1, "Violations double-charge")},
      {"Make the change, and then run: «", passes_with_the_change},
      {"«idemsim new fixed.lua --like safe-", writes("fixed.lua", 0, "function handle")},
      {"the verification passes. «", gives(0, "SAFE: ")},
      {"\"dead-letter\"}} «idemsim verify ", gives(0, "SAFE: ")},
      {"To run the scenario with the first fix: «", gives(0, "SAFE")},
      {"«idemsim explore»` looks for faults",
       gives(1, "COUNTEREXAMPLE", std::string(" baseline") + few_faults)},
      {"for any other cell): «", gives(1, "VIOLATED")},
      {"«idemsim verify»` and then replace or delete the file",
       gives(1, "VIOLATED: mine", std::string(" mine.lua") + quickly)},
      {"replace or delete the file «", gives(3, "INCONCLUSIVE")},
      {"expected safe; got ", shows_the_violation("got VIOLATION")},

      // Lessons.
      {"d) the partition is stuck «", gives_the_lessons_answer},
      {"Next: «", shows_the_next_lesson},
      {"Test your repair with `«", grades_the_exercise},
      {"«idemsim learn --exercise 1 ", writes_the_exercise},
      {"«idemsim learn --exercise 2 ", writes_the_exercise},
      {"«idemsim learn --exercise 3 ", writes_the_exercise},
      {"For the whole report, run: «", gives(1, "COUNTEREXAMPLE")},
      {"what was assumed, run: «", gives(0, "SAFE")},

      // Real services.
      {"Give it to `«idemsim verify»", takes_the_service_file},
      {"«idemsim live»` with --service", takes_the_service_file},
      {"Play it on that service with `«", names_files_for_real_servers},
      {"test a repair with `«", names_files_for_real_servers}};
  std::ranges::move(claims_of_the_help(), std::back_inserter(all));
  return all;
}

Output User::run(const std::string& command) {
  const Words arguments = arguments_of(command);
  Words key = arguments;
  for (const std::string& word : arguments) {
    if (word.ends_with(".lua") || word.ends_with(".json")) key.push_back(contents_of(word));
  }
  const auto [known, is_new] = outputs_.try_emplace(key);
  if (is_new) {
    known->second = idemsim(arguments);
    read(known->second.out + known->second.err, command);
  }
  return known->second;
}

void User::read(const std::string& text, const std::string& printed_by) {
  static const std::vector<Claim> all = claims();
  constexpr std::size_t around = 80;
  texts_.insert(unwrapped(text));
  for (const Offer& offer : offers_in(text)) {
    const std::string words = fmt::format(
        "{}«{}»{}",
        offer.before.substr(offer.before.size() - std::min(offer.before.size(), around)),
        offer.command, offer.after.substr(0, around));
    SCOPED_TRACE(fmt::format("`{}` prints: {}", printed_by, words));
    const auto claim = std::ranges::find_if(
        all, [&words](const Claim& each) { return boost::contains(words, each.words); });
    if (claim == all.end()) {
      ADD_FAILURE() << "No row of `claims` says what this command must do.";
      continue;
    }
    checked_.insert(claim->words);
    claim->check(*this, {offer, text, printed_by});
  }
}

void User::in_a_copy_of_the_folder(const std::function<void()>& act) {
  const fs::path original = fs::current_path();
  const fs::path copy = original.parent_path() / fmt::format("copy {}", ++copies_);
  fs::copy(original, copy, fs::copy_options::recursive);
  fs::current_path(copy);
  act();
  fs::current_path(original);
}

class OfferedCommands : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    fs::create_directory(folder / "home");
    fs::current_path(folder / "home");
  }
  void TearDown() override {
    fs::current_path(started_in_);
    InFolder::TearDown();
  }

  void write_at_home(const std::string& name, std::string_view text) const {
    write("home/" + name, text);
  }

  void write_the_users_files() const {
    for (const char* name : {"mine.lua", "mine.json", "pay's.service.json"}) idemsim({"new", name});
    write_at_home("scenarios/mine.json", contents_of("mine.json"));
    fs::copy(IDEMSIM_SOURCE_DIR "/examples/pipeline", ".");
    for (const char* name : {"application.yml", "old.yml", "src/main/resources/application.yml"})
      write_at_home(name, "spring.kafka.consumer.max-poll-records: 7");
    for (const char* name :
         {"new.yml", "src/main/resources/application-prod.yml", "my \"app\".yml"})
      write_at_home(name, "spring.kafka.consumer.max-poll-records: 9");
    replay(std::string("idemsim verify mine.lua --save found/") + without_fixes);
  }

  /// Each must end with its exit code, and offer something.
  void provoke(int code, const Words& commands) {
    for (const std::string& command : commands) {
      const Output output = user.run(command);
      EXPECT_EQ(output.code, code) << command << '\n' << output.out << output.err;
      EXPECT_FALSE(offers_in(output.out + output.err).empty()) << command;
    }
  }

  void provoke_the_errors() {
    write_at_home("-it's found.json", R"({"service": {"file": "pay's.service.json"}})");
    idemsim({"run", "crash-after-charge", "--db", "one run.db"});
    provoke(2, {"idemsim run --colour", "idemsim sweep baseline", "idemsim merge 'one run.db'",
                "idemsim verify none --set workload.count=2", R"(idemsim run "pay's.service.json")",
                R"(idemsim run -- "-it's found.json")"});
    // A build without `live` refuses these in other words, and offers nothing.
    for (const char* mistake : {"idemsim live baseline", "idemsim live --setup baseline",
                                "idemsim new mine.json --record order.json"})
      EXPECT_EQ(user.run(mistake).code, 2) << mistake;
  }

  void provoke_the_findings_and_fixes() {
    const std::string handler = shell_word(R"(./-my "first" handler's.lua)");
    provoke(0, {"idemsim new " + handler, R"(idemsim new "./-it's mine.json")",
                "idemsim explain baseline",
                "idemsim verify safe-gateway-charge --effort quick --faults pause --save 'a b'",
                R"(idemsim config 'my "app".yml' --set 'client.max_attempts=3')",
                "idemsim config old.yml --set workload.count=3",
                "idemsim config old.yml --set strategy=redis-setnx --set strategy.ttl=1h",
                "idemsim compare crash-after-charge --strategy " + handler +
                    R"( --config 'my "app".yml')"});
    writes("a b.lua", 0, "charge(record, tx)")(
        user, {{"idemsim new 'a b.lua' --like safe-database-charge"}});
    write_at_home("only the settings.lua", R"(function handle(record)
        local tx = db.begin()
        if tx:insert_if_absent("paid", record.order_id) then charge(record, tx) end
        tx:commit()
      end)");
    write_at_home("unfired.json", R"({"strategy": "mine.lua", "workload": {"count": 1},
        "script": [{"when": {"after": "redis-get"}, "do": "crash"}]})");
    write_at_home("no effect.json", R"({"strategy": "mine.lua", "workload": {"count": 1},
        "script": [{"at": "0s", "do": "start", "consumer": "A"}]})");
    provoke(3, {"idemsim check unfired.json 'no effect.json' --expect safe"});
    provoke(1, {"idemsim verify " + handler + R"( --save "what's found")" + without_fixes,
                "idemsim verify 'only the settings.lua' --set charge=database --effort quick "
                "--faults outage:database --max-duration 1m",
                std::string("idemsim verify none --accept found/") + without_fixes,
                "idemsim check crash-after-charge --expect safe --strategy " + handler});
  }

  void provoke_the_shards() {
    const std::string safe = " --set charge=database --faults crash --max-duration 10s";
    provoke(3, {"idemsim verify inbox --effort quick" + safe + " --shard 1/2 --db a.db",
                "idemsim explore baseline --strategy inbox" + safe + " --shard 1/2 --db b.db"});
    provoke(0, {"idemsim sweep baseline --vary seed=1,2 --shard 1/2 --db c.db"});
  }

  void provoke_the_lessons() {
    const std::string exercise = R"(idemsim learn --exercise 1 --strategy "my answer's.lua")";
    writes("my answer's.lua", 0, "function handle")(user, {{exercise}});
    write_at_home("my answer's.lua", contents_of("only the settings.lua"));
    provoke(0, {"idemsim learn 1", exercise});
  }

  // A --time-limit that ends between the search and its stories would depend on the machine.
  void provoke_a_story_without_time() {
    studies::VerifyRequest request = request_for("none");
    request.max_faults = 0;
    request.effort = studies::Effort::quick;
    const auto document =
        reports::document_of(request, studies::verify(request, {}), {}, false, [] { return true; });
    user.read(document.findings.at(0).timeline, "idemsim verify none --time-limit");
  }

  User user;

 private:
  fs::path started_in_ = fs::current_path();
};

// These messages come only from a build with `live`, and most of them only with servers running.
bool is_about_real_servers(const MessageSite& site) {
  const Words places{"live/",
                     "studies/service/",
                     "studies/verify/service_verification.cpp",
                     "cli/commands/new_service.cpp",
                     "cli/commands/verify_service.cpp",
                     "cli/commands/check_service.cpp",
                     "cli/commands/live.cpp"};
  return std::ranges::any_of(places,
                             [&](const std::string& at) { return site.file.starts_with(at); });
}

TEST_F(OfferedCommands, DoWhatTheirMessagesSay) {
  write_the_users_files();
  provoke(0, {"idemsim --help"});
  provoke_the_errors();
  provoke_the_findings_and_fixes();
  provoke_the_shards();
  provoke_the_lessons();
  provoke_a_story_without_time();

  for (const MessageSite& site : message_sites()) {
    if (user.has_read(site)) continue;
    SCOPED_TRACE(fmt::format("{}:{}: {}", site.file, site.line, site.text));
    EXPECT_TRUE(is_about_real_servers(site)) << "No step of this test provokes this message.";
    for (const Offer& offer : offers_in(site.example())) {
      // A literal may end where the code appends an operand.
      expect_to_parse(offer.command + (offer.command.ends_with(' ') ? "NAME" : ""));
    }
  }
  for (const Claim& claim : claims())
    EXPECT_TRUE(user.has_checked(claim.words)) << "No message has these words: " << claim.words;
}

TEST(MessageSites, AreTheLiteralsThatHoldACommandOrArePrintedWithOne) {
  const std::string source = R"source(// Not `idemsim run` in a comment.
      say("idemsim never reads a Secret", '"', 1'000);
      say("Try `idemsim "
          "verfy {}` now");
      text += "Again:\n  " + finding.command;
      say(R"(Next: idemsim learn "2")");)source";
  Words found;
  const std::vector<MessageSite> sites = message_sites_in("reports/text/a.cpp", source);
  for (const MessageSite& site : sites) found.push_back(fmt::format("{} {}", site.line, site.text));
  ASSERT_THAT(found, testing::ElementsAre("3 Try `idemsim verfy {}` now", "5 Again:\n  ",
                                          "6 Next: idemsim learn \"2\""));
  EXPECT_TRUE(sites.front().is_in("1. Try `idemsim verfy a.lua` now."));
  EXPECT_FALSE(sites.front().is_in("Try `idemsim verfy a.lua` later."));
}

}  // namespace
}  // namespace idemsim::test::offered_commands_test
