// Tests which other files are read along with a Spring Boot file, and in which order.
#include "tests/support/config_files.hpp"

namespace idemsim::test::config_imports_test {
namespace {

class ConfigImports : public ConfigFiles {
 protected:
  static std::string records(int count) {
    return "spring.kafka.consumer.max-poll-records: " + std::to_string(count) + "\n";
  }
  static std::string importing(const std::string& locations) {
    return "spring.config.import: \"" + locations + "\"\n" + records(1);
  }
};

TEST_F(ConfigImports, AreFollowedWhereverTheyAreLocal) {
  write("app/kafka.yml", records(2));
  write("app/config/application.properties", records(3));
  write("app/src/main/resources/kafka.yml", records(4));
  write("app/src/main/resources/shared/kafka", records(5));
  for (const auto& [location, wanted] :
       {std::pair<std::string, int>{"optional:file:./kafka.yml", 2},
        {"file:config/", 3},
        {"classpath:/kafka.yml", 4},
        {"kafka.yml", 4},
        {"shared/kafka[.yaml]", 5},
        {"${KAFKA_FILE:classpath:kafka.yml}", 4},
        {"file:" + (folder / "app/kafka.yml").string(), 2},
        {"file:kafka.yml, classpath:kafka.yml", 4},
        {"classpath:kafka.yml;file:kafka.yml", 2}}) {
    EXPECT_EQ(values_of("app/src/main/resources/application.yml",
                        importing(location))["max.poll.records"],
              wanted)
        << location;
    EXPECT_EQ(not_understood(), "") << location;
  }
}

TEST_F(ConfigImports, HaveProfilesAndImportsOfTheirOwn) {
  write("kafka.yml",
        "spring.profiles.active: prod\nspring.config.import: [more.properties, kafka.yml]\n" +
            records(2));
  write("more.properties",
        "spring.config.import=application.yml\nspring.kafka.listener.concurrency=3");
  write("application-prod.yml", "spring.kafka.listener.ack-mode: record\n" + records(4));
  read("application.yml", importing("kafka.yml"));
  EXPECT_EQ(at("concurrency"), "3 from more.properties:2");
  EXPECT_EQ(at("max.poll.records"), "4 from application-prod.yml:2");
  write("kafka-prod.yml", records(5));
  read("application.yml", importing("kafka.yml"));
  EXPECT_EQ(at("max.poll.records"), "5 from kafka-prod.yml:1");
}

TEST_F(ConfigImports, ThatCannotBeFollowedAreNotUnderstood) {
  for (const char* location :
       {"optional:file:./kafka.yml", "classpath:kafka.yml",
        "optional:configserver:http://a:hunter2@b", "configserver:http://a:${CONFIG_PASSWORD}@b",
        "vault://hunter2", "configtree:/run/secrets/", "consul:", "file:/etc/app/*/", "${WHERE}",
        "kafka.xml"}) {
    read("application.yml", importing(location));
    EXPECT_TRUE(has(not_understood(), "application.yml:1: spring.config.import: ")) << location;
    EXPECT_FALSE(has(output.out + output.err, "hunter2"));
    read("application.yml", importing(location), {"--ignore", "spring.config.import"});
    EXPECT_EQ(not_understood(), "") << location;
  }
}

TEST_F(ConfigImports, OfAnInactiveDocumentOrADevelopersVariablesAreNotMissed) {
  read("application.yml",
       importing("optional:file:.env[.properties]") +
           "---\nspring.config: {activate.on-profile: cloud, import: 'configserver:'}");
  EXPECT_EQ(not_understood(), "");
}

TEST_F(ConfigImports, CanComeFromAVariable) {
  write("outside.yml", records(2));
  read("application.yml", records(1),
       {"--env-file", write("a.env", "SPRING_CONFIG_IMPORT=file:outside.yml")});
  EXPECT_EQ(at("max.poll.records"), "2 from outside.yml:1");
  read("application.yml", records(1),
       {"--env-file", write("a.env", "SPRING_CONFIG_ADDITIONALLOCATION=/nowhere/")});
  EXPECT_TRUE(has(not_understood(), "a.env:1: SPRING_CONFIG_ADDITIONALLOCATION"));
}

TEST_F(ConfigImports, IncludeTheOtherApplicationFilesOfTheFolder) {
  write("application.properties", "spring.kafka.listener.concurrency=2\n" + records(2));
  write("config/application.yml", "spring.kafka.listener.concurrency: 3");
  read("application.yml", "spring.kafka.listener.ack-mode: record\n" + records(1));
  EXPECT_EQ(at("max.poll.records"), "2 from application.properties:2");
  EXPECT_EQ(at("concurrency"), "3 from application.yml:1");

  read("application-prod.yml", records(4));
  EXPECT_EQ(at("max.poll.records"), "4 from application-prod.yml:1");
  EXPECT_EQ(at("ack_mode"), "record from application.yml:1");
}

TEST_F(ConfigImports, OfSpringCloudsBootstrapFileAreNotUnderstood) {
  write("bootstrap.yml",
        "spring.application.name: billing\nspring.cloud.config.uri: http://config");
  read("application.yml", records(1));
  EXPECT_TRUE(has(not_understood(), "bootstrap.yml:2: spring.cloud.config.uri"));
}

TEST_F(ConfigImports, ForACloudPlatformApplyUnderItsManifest) {
  const std::string text =
      records(1) + "---\nspring.config.activate.on-cloud-platform: kubernetes\n";
  read("a.yml", text + "server.port: 80");
  EXPECT_EQ(not_understood(), "");
  read("a.yml", text + records(2));
  EXPECT_TRUE(has(not_understood(), "a.yml:3: spring.config.activate.on-cloud-platform"));
  read("a.yml", text + records(2),
       {"--env-file", write("pod.yml", "kind: Pod\nspec.containers: [{name: a}]")});
  EXPECT_EQ(at("max.poll.records"), "2 from a.yml:4");
}

}  // namespace
}  // namespace idemsim::test::config_imports_test
