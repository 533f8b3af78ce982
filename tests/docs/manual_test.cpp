// Keeps the manual's generated tables and its examples true.
#include <cstring>
#include <iterator>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/format/settings/settings.hpp"
#include "harness/spec/names.hpp"
#include "strategies/catalogue/catalogue.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::manual_test {
namespace {

std::filesystem::path path_of(std::string_view page) {
  return std::filesystem::path(IDEMSIM_SOURCE_DIR) / page;
}

void expect_generated(std::string_view page, std::string_view name, const std::string& wanted) {
  std::string text = contents_of(path_of(page));
  const std::string begin = fmt::format("<!-- begin {} -->\n", name);
  ASSERT_TRUE(has(text, begin));
  const std::size_t from = text.find(begin) + begin.size();
  const std::size_t length = text.find(fmt::format("<!-- end {} -->", name)) - from;
  if (std::getenv("IDEMSIM_UPDATE_DOCS") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
    std::ofstream(path_of(page), std::ios::binary) << text.replace(from, length, wanted);
  } else {
    EXPECT_EQ(text.substr(from, length), wanted) << "scripts/update-docs rewrites " << page;
  }
}

std::vector<std::string> blocks_of(std::string_view page, std::string_view language) {
  const std::string text = contents_of(path_of(page));
  std::vector<std::string> blocks;
  const std::string fence = fmt::format("```{}", language);
  for (std::size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at + 1)) {
    const std::size_t from = text.find('\n', at) + 1;
    blocks.push_back(text.substr(from, text.find("```", from) - from));
  }
  return blocks;
}

TEST(Manual, TheSettingsTableIsCurrent) {
  std::string table = "| Setting | Default | Meaning |\n|---|---|---|\n";
  for (const harness::Setting& setting : harness::settings()) {
    table +=
        fmt::format("| `{}` | {} | {} |\n", setting.name, setting.default_value, setting.meaning);
  }
  expect_generated("docs/reference/settings.md", "settings", table);
}

TEST(Manual, TheMatrixIsCurrent) {
  const std::string strategies =
      "none,db-unique-key,redis-setnx,layered-bypass,gateway-key,inbox-gateway-key";
  const std::string report = idemsim({"compare", "--format", "markdown", "--set", "charge=gateway",
                                      "--strategy", strategies})
                                 .out;
  const std::size_t table = report.find("| Scenario");
  expect_generated("README.md", "matrix", report.substr(table, report.find("\nok: ") - table));
}

TEST(Manual, NamesEveryOperationActionStrategyAndOption) {
  const std::string format = contents_of(path_of("docs/reference/scenario-format.md"));
  const std::string recipes = contents_of(path_of("docs/reference/strategies.md"));
  const auto code = [](std::string_view word) { return fmt::format("`{}`", word); };
  for (const auto name : harness::names<Operation>) EXPECT_TRUE(has(format, code(name)));
  for (const auto name : harness::names<harness::Action>) EXPECT_TRUE(has(format, code(name)));
  for (const auto& strategy : strategies::catalogue()) {
    EXPECT_TRUE(has(recipes, code(strategy.name)));
    for (const auto option : strategy.options) EXPECT_TRUE(has(recipes, code(option)));
  }
}

TEST(Manual, EveryRuleOfTheModelNamesATestThatExists) {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  std::set<std::string> suites;
  for (int suite = 0; suite < all.total_test_suite_count(); ++suite)
    suites.insert(all.GetTestSuite(suite)->name());

  std::istringstream lines(contents_of(path_of("docs/internals/model.md")));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("| ") || line.starts_with("| Rule")) continue;
    std::istringstream names(line.substr(line.rfind("| `") + 2));
    for (std::string name; names >> name && name != "|";) {
      EXPECT_TRUE(suites.contains(name.substr(1, name.rfind('`') - 1))) << name;
    }
  }
}

TEST(Manual, TheReadmeShowsWhatTheProgramPrints) {
  const auto sessions = blocks_of("README.md", "text");
  ASSERT_FALSE(sessions.empty());
  for (const std::string& session : sessions) {
    const std::size_t output = session.find('\n') + 1;
    std::istringstream words(session.substr(0, output).substr(std::strlen("$ idemsim")));
    EXPECT_EQ(idemsim({std::istream_iterator<std::string>(words), {}}).out, session.substr(output));
  }
}

// GitHub makes an anchor from a heading's letters, digits and hyphens, with hyphens for spaces.
std::set<std::string> anchors_in(const std::filesystem::path& page) {
  std::set<std::string> anchors;
  std::istringstream lines(contents_of(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor = boost::to_lower_copy(line.substr(line.find(' ') + 1));
    std::ranges::replace(anchor, ' ', '-');
    std::erase_if(anchor, !(boost::is_alnum() || boost::is_any_of("-_")));
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Manual, EveryLinkLeadsToAFileAndAHeading) {
  std::vector pages{path_of("README.md"), path_of("CHANGELOG.md")};
  for (const auto& file : std::filesystem::recursive_directory_iterator(path_of("docs"))) {
    if (file.path().extension() == ".md") pages.push_back(file.path());
  }
  for (const std::filesystem::path& page : pages) {
    const std::string text = contents_of(page);
    for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
      if (link.starts_with("https://")) continue;
      const std::size_t hash = link.find('#');
      const auto target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      EXPECT_TRUE(std::filesystem::exists(target) &&
                  (hash == std::string::npos || anchors_in(target).contains(link.substr(hash + 1))))
          << page << ": " << link;
    }
  }
}

using ManualExamples = InFolder;

TEST_F(ManualExamples, GiveTheResultsThatTheyExpect) {
  for (const char* page : {"docs/scenarios.md", "docs/reference/scenario-format.md"}) {
    const auto examples = blocks_of(page, "json");
    EXPECT_FALSE(examples.empty());
    for (const std::string& example : examples) {
      const Output output = idemsim({"check", write("example.json", example)});
      EXPECT_EQ(output.code, 0) << example << output.out << output.err;
    }
  }
}

}  // namespace
}  // namespace idemsim::test::manual_test
