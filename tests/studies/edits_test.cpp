// The edits of a Lua handler, and their diffs.
#include "studies/edits/edits.hpp"

#include <filesystem>

#include <boost/algorithm/string/replace.hpp>
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/verifying.hpp"

namespace idemsim::test::edits_test {
namespace {

using studies::Edit;
using studies::EditedSource;
using testing::HasSubstr;

std::vector<std::string> edited_forms_of(const std::string& source) {
  std::vector<std::string> all;
  for (const Edit& edit : studies::edits_of(source, ChargeKind::database))
    all.push_back(EditedSource(source).with(edit.replacements).text());
  return all;
}

TEST(Edits, NoneTouchesAnInvariantOrAFunctionThatItUses) {
  const std::string judged = R"(local function count() return #db.scan("a", {}) >= 1 and true end
invariant("x", function() db.select("a", "b") return count() and 1 <= 2 end))";
  const auto all = edited_forms_of(
      "function handle(r)\n  db.insert(\"a\", r.event_id)\n  charge(r)\nend\n" + judged);
  ASSERT_GT(all.size(), 5U);
  EXPECT_THAT(all, testing::Each(HasSubstr(judged)));
}

TEST(Edits, NoneRemovesTheWorkEvenIfAnotherFunctionDoesIt) {
  const auto all = edited_forms_of(R"(local function mail(r) effect("mail", r) end
function handle(r)
  if r.amount > 0 and pcall(mail, r) then mail(r) end
end)");
  ASSERT_FALSE(all.empty());
  EXPECT_THAT(all, testing::Each(testing::AllOf(HasSubstr("effect("), HasSubstr("pcall(mail, r)"),
                                                HasSubstr("then mail(r)"))));
}

class EditDiffs : public InFolder {};

TEST_F(EditDiffs, PatchTurnsTheFileIntoTheEditedOneWhateverItsLineEnds) {
  const std::string clean = contents_of(sample_handlers() / "depth" / "replica-read.lua");
  for (const std::string& source :
       {clean, boost::replace_all_copy(clean, "\n", "\r\n"), clean.substr(0, clean.size() - 1)}) {
    const std::vector<Edit> edits = studies::edits_of(source, ChargeKind::database);
    ASSERT_GT(edits.size(), 15U);
    for (std::size_t number = 0; number < edits.size(); ++number) {
      EditedSource edited = EditedSource(source).with(edits[number].replacements);
      // The first edit of each kind is also followed by a second one.
      if (number > 0 && edits[number].kind != edits[number - 1].kind)
        edited = edited.with({{0, 0, "-- A first line.\n"}});
      const std::string file = write("mine.lua", source);
      const std::string patch = write("mine.patch", edited.diff("mine.lua"));
      const std::string command =
          "patch --quiet --binary --fuzz 0 " + shell_word(file) + " " + shell_word(patch);
      // NOLINTNEXTLINE(concurrency-mt-unsafe, bugprone-command-processor): the test has one thread.
      ASSERT_EQ(std::system(command.c_str()), 0) << edited.diff("mine.lua");
      EXPECT_EQ(contents_of(file), edited.text());
    }
  }
}

}  // namespace
}  // namespace idemsim::test::edits_test
