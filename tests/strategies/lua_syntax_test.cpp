#include <filesystem>

#include <gmock/gmock.h>

#include "strategies/lua/syntax.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::lua_syntax_test {
namespace {

using strategies::lua::Syntax;
using testing::ElementsAre;

std::vector<std::string_view> statements_in(const Syntax& syntax, std::size_t block) {
  std::vector<std::string_view> texts;
  for (const std::size_t statement : syntax.blocks.at(block).statements)
    texts.push_back(syntax.text_of(syntax.statements[statement].span));
  return texts;
}

TEST(LuaSyntax, FindsWhereEachStatementEndsOnOneLine) {
  const Syntax syntax(
      R"(local a <const>, b = -1, {[1] = 2; x = "end"} f "x" g{} ; a.b[1], c = not x, 2 ::l:: goto l )"
      R"(repeat break until #t < 1 for i = 1, 2 do end while a do end return)");
  EXPECT_THAT(statements_in(syntax, 0),
              ElementsAre(R"(local a <const>, b = -1, {[1] = 2; x = "end"})", R"(f "x")", "g{}",
                          "a.b[1], c = not x, 2", "::l::", "goto l", "repeat break until #t < 1",
                          "for i = 1, 2 do end", "while a do end", "return"));
}

TEST(LuaSyntax, SeesTheCallInsideAPcall) {
  const Syntax syntax(R"(local ok = pcall(db.replica.select, "t", f(1, 2)))");
  const Syntax::Call& call = syntax.calls.back();
  EXPECT_TRUE(call.is_protected);
  EXPECT_EQ(syntax.receiver_of(call), "db.replica");
  EXPECT_EQ(syntax.function_of(call), "select");
  ASSERT_EQ(call.arguments.size(), 2U);
  EXPECT_EQ(syntax.text_of(call.arguments[1]), "f(1, 2)");
}

TEST(LuaSyntax, TheStatementsOfEveryHandlerInTheRepositoryCoverItsTokens) {
  int handlers = 0;
  for (const char* folder : {"/tests/handlers", "/examples/handlers", "/strategies/lua"}) {
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(std::string(IDEMSIM_SOURCE_DIR) + folder)) {
      if (file.path().extension() != ".lua") continue;
      const std::string source = contents_of(file.path());
      const Syntax syntax(source);
      std::size_t next = 0;
      for (const std::size_t statement : syntax.blocks.front().statements) {
        EXPECT_EQ(syntax.statements[statement].span.first, next) << file.path();
        next = syntax.statements[statement].span.last + 1;
      }
      EXPECT_EQ(next, syntax.tokens.size()) << file.path();
      ++handlers;
    }
  }
  EXPECT_GT(handlers, 60);
}

}  // namespace
}  // namespace idemsim::test::lua_syntax_test
