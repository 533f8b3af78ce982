// Generated Spring configurations go to idemsim's reader and to Spring Boot's own binder, and the
// two must give the same settings.
#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/import/import.hpp"
#include "live/servers/child_process.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/spring_configurations.hpp"

namespace idemsim::test::spring_binder_test {
namespace {

using namespace spring_configurations;

// Keeps the settings that were generated, with one spelling for each value.
void add_if_generated(Settings& settings, const std::string& name, std::string value) {
  if (std::ranges::count(properties(), name, &Property::setting) == 0) return;
  if (value.ends_with("ms")) value.resize(value.size() - 2);
  settings[name] = boost::replace_all_copy(boost::to_lower_copy(value), "_", "-");
}

Settings read_by_idemsim(const std::filesystem::path& folder, const Configuration& configuration) {
  const harness::config::Import import = harness::config::import_file(
      folder / configuration.main_file, {.variables_file = folder / "variables"});
  Settings settings;
  for (const harness::config::ImportedSetting& setting : import.settings) {
    if (!setting.source.empty()) add_if_generated(settings, setting.name, setting.value.text);
  }
  return settings;
}

Settings bound_by_spring(const std::filesystem::path& folder) {
  Settings settings;
  std::ifstream lines(folder / "bound");
  for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);)
    add_if_generated(settings, name, value);
  return settings;
}

using SpringBinder = InFolder;

TEST_F(SpringBinder, GivesTheSameSettingsForGeneratedFiles) {
  constexpr std::uint64_t count = 200;
  const std::string project = IDEMSIM_SOURCE_DIR "/tests/conformance/binder";
  live::output_of(
      {{"mvn", "--batch-mode", "--quiet", "--file", project, "compile"}, folder / "log"}, "Maven");
  const std::string class_path =
      project + "/target/classes:" + contents_of(project + "/target/classpath");
  live::LaunchOptions binder{{"java", "-cp", class_path, "binder.Main"}, folder / "log", folder};
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const Configuration configuration(seed);
    for (const auto& [name, text] : configuration.files)
      write(fmt::format("{}/{}", seed, name), text);
    write(fmt::format("{}/variables", seed), configuration.variables_text());
    binder.command.push_back(std::to_string(seed));
  }
  live::output_of(binder, "Spring Boot's binder");

  std::size_t compared = 0;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const Configuration configuration(seed);
    const Settings bound = bound_by_spring(folder / std::to_string(seed));
    EXPECT_EQ(read_by_idemsim(folder / std::to_string(seed), configuration), bound)
        << testing::PrintToString(configuration.files) << '\n'
        << testing::PrintToString(configuration.variables);
    compared += bound.size();
  }
  EXPECT_GT(compared, 4 * count);
}

}  // namespace
}  // namespace idemsim::test::spring_binder_test
