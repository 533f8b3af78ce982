// The verdict of `verify` depends on what a handler does, and not on how it is written.
#include <map>
#include <regex>

#include "tests/support/command_line.hpp"
#include "tests/support/generated_handlers.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/searching.hpp"
#include "tests/support/slow_property.hpp"
#include "tests/support/verifying.hpp"

namespace idemsim::test::verify_layout_test {
namespace {

using Words = std::vector<std::string>;

// This knows only the Lua that the generator writes, and shares nothing with the product's reader.
Words words_of(const std::string& source) {
  const std::regex word(R"("[^"]*"|\w+|==|~=|<=|>=|\.\.|\S)");
  return {std::sregex_token_iterator(source.begin(), source.end(), word), {}};
}

// The new names are those that could be taken for a hint: an error, a clock, a threshold.
Words with_other_names(Words words) {
  Words names{"e",    "err",   "error_row",    "failure", "exc",     "cancellation", "random",
              "kind", "x4999", "limit_100000", "row",     "service", "payment",      "refunded",
              "time", "_"};
  std::map<std::string, std::string> renamed;
  for (const char* variable : {"record", "ok", "err", "outcome", "attempt", "habit_shows", "token",
                               "tx", "tries", "nested", "in_a_global", "in_an_upvalue"}) {
    renamed[variable] = one_of(names);
    std::erase(names, renamed[variable]);
  }
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (renamed.contains(words[at]) && (at == 0 || words[at - 1] != "."))
      words[at] = renamed[words[at]];
  }
  return words;
}

std::string laid_out_anew(const Words& words) {
  const std::string usual = one_of({" ", " ", "\n", "\r\n"});
  const Words gaps{usual,
                   usual,
                   usual,
                   usual,
                   usual,
                   "\t",
                   "\n\n",
                   " --[[ \"cancellation\" 777 ]] ",
                   " -- now() end\n"};
  const bool varies = *rc::gen::arbitrary<bool>();
  std::string source;
  for (const std::string& word : words) source += word + (varies ? one_of(gaps) : usual);
  return source;
}

using Layout = InFolder;

TEST_F(Layout, ReformattingAHandlerAndRenamingItsVariablesChangesNoVerdict) {
  expect_to_hold_in_fewer_cases(50, [this] {
    const std::string source = arbitrary_handler(Scale::seconds);
    const Words settings{"charge=" + one_of({"gateway", "database"}), "deadline=2m"};
    const std::string faults = one_of({"crash", "fail", "reset", "resend,drop:gateway"});
    const bool states_its_policy = *rc::gen::arbitrary<bool>();
    const auto outcome_of = [&](const std::string& text) {
      const std::string path = write("mine.lua", text);
      studies::VerifyRequest request =
          states_its_policy ? request_for(path, settings) : request_with_defaults(path, settings);
      request.faults = faults_named(faults);
      request.longest = std::chrono::seconds(10);
      const studies::Verification result = studies::verify(request, {});
      return std::tuple(static_cast<int>(result.verdict), harness::names_of(result.violations),
                        result.runs, result.worlds.size());
    };
    const std::string rewritten = laid_out_anew(with_other_names(words_of(source)));
    RC_LOG() << source << "\n\n" << rewritten;
    RC_ASSERT(outcome_of(rewritten) == outcome_of(source));
  });
}

}  // namespace
}  // namespace idemsim::test::verify_layout_test
