// `idemsim live --setup`, with shell scripts in place of Java and Maven.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "tests/support/command_line.hpp"

namespace idemsim::test::setup_test {
namespace {

namespace fs = std::filesystem;

class LiveSetup : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    fs::create_directory(folder / "bin");
    set_variable("PATH", folder / "bin");
    set_variable("XDG_CACHE_HOME", folder);
    set_variable("JAVA_HOME", "");
    set_variable("KAFKA_HOME", "");
  }

  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs in these tests.
  void TearDown() override {
    for (const auto& [name, value] : saved_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    InFolder::TearDown();
  }
  void set_variable(const std::string& name, const std::string& value) {
    const char* old = std::getenv(name.c_str());
    saved_.emplace(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
    setenv(name.c_str(), value.c_str(), 1);
  }
  // NOLINTEND(concurrency-mt-unsafe)

  void install(const std::string& name, const std::string& script) {
    const fs::path path = folder / "bin" / name;
    std::ofstream(path) << "#!/bin/sh\nPATH=/usr/bin:/bin\n" << script << '\n';
    fs::permissions(path, fs::perms::owner_all);
  }
  void install_java_and_maven() {
    install("java", "");
    install("mvn",
            "echo $* | grep -q strict-checksums && grep -q kafka_2.13 pom.xml && mkdir libs && "
            "touch libs/kafka.jar");
  }
  fs::path cache() const { return folder / "idemsim/kafka"; }
  static Output set_up() { return idemsim({"live", "--setup"}); }

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};

TEST_F(LiveSetup, SaysHowToInstallEachMissingProgram) {
  const Output output = set_up();
  EXPECT_EQ(output.code, 2);
  for (const std::string package : {"default-jdk-headless", "maven", "redis-server"})
    EXPECT_TRUE(has(output.out, "sudo apt-get install " + package));
}

TEST_F(LiveSetup, FetchesKafkaOnlyOnce) {
  install_java_and_maven();
  EXPECT_EQ(set_up().code, 0);
  EXPECT_TRUE(fs::exists(cache() / "libs/kafka.jar"));
  install("mvn", "exit 1");
  EXPECT_EQ(set_up().code, 0);
}

TEST_F(LiveSetup, RefusesAJavaThatIsTooOldForKafka) {
  install_java_and_maven();
  for (const auto& [version, code] :
       {std::pair{"1.8.0_452", 2}, {"11.0.27", 2}, {"17", 0}, {"25-ea", 0}}) {
    install("java",
            std::string(R"(echo Picked up JAVA_TOOL_OPTIONS >&2; echo 'openjdk version ")") +
                version + R"("' >&2)");
    const Output output = set_up();
    EXPECT_EQ(output.code, code) << version;
    EXPECT_EQ(static_cast<bool>(has(output.out, "needs Java 17 or later")), code == 2);
  }
}

TEST_F(LiveSetup, KeepsTheOldJarsIfAnUpdateFails) {
  install_java_and_maven();
  ASSERT_EQ(set_up().code, 0);
  std::ofstream(cache() / "pom.xml") << "an older version";
  install("mvn", "exit 1");
  const Output output = set_up();
  EXPECT_EQ(output.code, 2);
  EXPECT_TRUE(has(output.out, "maven.log"));
  EXPECT_TRUE(fs::exists(cache() / "libs/kafka.jar"));
}

TEST_F(LiveSetup, UsesKafkaHomeInPlaceOfADownload) {
  install_java_and_maven();
  set_variable("KAFKA_HOME", folder / "kafka");
  EXPECT_TRUE(has(set_up().out, "has no libs folder"));
  fs::create_directories(folder / "kafka/libs");
  EXPECT_EQ(set_up().code, 0);
  EXPECT_FALSE(fs::exists(cache()));
}

TEST_F(LiveSetup, FetchesADatabaseOnlyIfItIsAskedFor) {
  install_java_and_maven();
  install("micromamba", R"(mkdir -p "$4/bin" && cp /bin/true "$4/bin/mysqld")");
  const fs::path server = folder / "idemsim/mysql/bin/mysqld";
  EXPECT_EQ(set_up().code, 0);
  EXPECT_FALSE(fs::exists(server));
  EXPECT_TRUE(
      has(idemsim({"live", "--setup", "--database", "mysql"}).out, "MySQL: " + server.string()));
}

TEST_F(LiveSetup, ARunWithoutKafkaNamesTheSetupCommand) {
  const Output output = idemsim({"live", "baseline", "--", "/bin/true"});
  EXPECT_EQ(output.code, 2);
  EXPECT_TRUE(has(output.err, "idemsim live --setup"));
}

TEST_F(LiveSetup, OnlySetupMayLeaveOutTheScenarioAndTheCommand) {
  EXPECT_TRUE(has(idemsim({"live", "baseline"}).err, "live needs SCENARIO -- COMMAND"));
  EXPECT_TRUE(has(idemsim({"live", "--setup", "baseline"}).err, "--setup takes no scenario"));
}

}  // namespace
}  // namespace idemsim::test::setup_test
