// What a Lua file can declare about its application, besides its listener.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::lua_application_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(SeedRows, ExistBeforeTheRunAndAreNotWrittenAgainAtARestart) {
  const Played run = play_file(R"(seed("stock", "pen", {left = 9})
      seed("stock", "pen", {left = 5})
      function handle(record) print(db.add("stock", "pen", "left", -1)) charge(record) end)",
                               R"("script": [{"when": {"before": "charge"}, "do": "crash"}])");
  EXPECT_THAT(logs_of(run), ElementsAre("4", "3"));
  EXPECT_THAT(mistake_in("seed('t', 'k')"), HasSubstr("at the top level"));
  EXPECT_THAT(refusal_of("for n = 1, 201 do seed('t', n) end"), HasSubstr("limit of 200"));
}

}  // namespace
}  // namespace idemsim::test::lua_application_test
