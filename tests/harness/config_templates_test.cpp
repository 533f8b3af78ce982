// Tests files in which a template, Compose, a shell or Kubernetes has yet to fill something in.
#include <fmt/format.h>

#include "tests/support/config_files.hpp"

namespace idemsim::test::config_templates_test {
namespace {

class ConfigTemplates : public ConfigFiles {
 protected:
  static std::string compose(const std::string& value) {
    return "services:\n  pay:\n    image: pay\n    environment:\n"
           "      SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: " +
           value + "\n";
  }
};

TEST_F(ConfigTemplates, AreRefusedWithEveryTokenThatASettingNeeds) {
  const std::string message = refusal("a.yml", R"(spring.kafka.consumer:
  group-id: payment-service
  enable-auto-commit: {{ auto }}
  max-poll-records: {{ batch }}
)");
  EXPECT_TRUE(has(message, "a.yml:3: spring.kafka.consumer.enable-auto-commit: {{ auto }}"));
  EXPECT_TRUE(has(message, "a.yml:4: spring.kafka.consumer.max-poll-records: {{ batch }}"));
}

TEST_F(ConfigTemplates, AreKnownInEverySyntaxAndMatterOnlyWhereTheyAreNeeded) {
  for (const std::string token :
       {"{{batch}}", "{{ .Values.batch | int }}", "${{ vars.BATCH }}", "<%= batch %>", "#{batch}",
        "%{batch}", "$(batch)", "((batch))", "[[ .batch ]]", "@batch@", "__BATCH__", "%BATCH%",
        "<batch>", "$BATCH"}) {
    for (const std::string& value : {token, "'" + token + "'"}) {
      EXPECT_TRUE(has(refusal("a.yml", "spring.kafka.consumer.max-poll-records: " + value), token));
      read("a.yml", fmt::format("spring.kafka:\n  bootstrap-servers: {0}\n"
                                "  consumer.group-id: {0}\n  consumer.max-poll-records: 7",
                                value));
      EXPECT_EQ(at("max.poll.records"), "7 from a.yml:4") << value;
    }
    EXPECT_TRUE(has(refusal("a.properties", "debug=all\nsession.timeout.ms=" + token), token));
  }
  EXPECT_FALSE(
      has(refusal("a.yml", R"(spring.kafka.listener.ack-mode: "{{ a | default "hunter2" }}")"),
          "hunter2"));
}

TEST_F(ConfigTemplates, ThatDecideWhichLinesExistAreRefused) {
  for (const auto& [name, text] :
       {std::pair{"a.yml",
                  "spring.kafka.consumer:\n  {{- if .Values.small }}\n  max-poll-records: 1\n  {{- "
                  "end }}\n"},
        {"a.yml", "spring.kafka.listener.ack-mode: record\n{% if prod %}\na: b\n{% endif %}\n"},
        {"a.yml", "spring.kafka.consumer:\n  {{ toYaml .Values.consumer }}\n"},
        {"a.yml",
         "spring.kafka.listener.ack-mode: record\nspring.kafka.consumer: {{ consumer }}\n"},
        {"a.yml", "spring.kafka.listener.ack-mode: record\nspring.kafka.consumer.{{ key }}: 1\n"},
        {"a.properties", "max.poll.records=5\n<% if small %>\nmax.poll.records=1\n<% end %>\n"},
        {"a.env", "A=1\n{% if small %}\nB=1\n{% endif %}\n"}}) {
    EXPECT_TRUE(has(refusal(name, text), std::string(name) + ":2: ")) << text;
    EXPECT_TRUE(has(output.err, "template")) << text;
  }
}

TEST_F(ConfigTemplates, ThatYamlTakesForAMapAreNotTakenForTheDefault) {
  for (const char* text : {"max-poll-records: {batch}", "max-poll-records: [10]",
                           "properties.max.poll.records: {batch}"}) {
    EXPECT_TRUE(
        has(refusal("a.yml", std::string("spring.kafka.consumer.") + text), "expected one value"));
  }
}

TEST_F(ConfigTemplates, OfComposeTakeTheirDefaults) {
  read("compose.yml",
       compose("${BATCH:-200}") + "      SPRING_KAFKA_CONSUMER_GROUP_ID: ${GROUP:-payments}");
  EXPECT_EQ(at("group.id"), "payments from compose.yml:6");
  EXPECT_EQ(at("max.poll.records"), "200 from compose.yml:5");
}

TEST_F(ConfigTemplates, OfComposeAndOfAShellHaveEveryForm) {
  const std::string known = "SET=7\nEMPTY=\n";
  write(".env", known);
  for (const auto& [value, wanted] : {std::pair<std::string, int>{"$SET", 7},
                                      {"1${SET}0", 170},
                                      {"${SET:-2}", 7},
                                      {"${EMPTY:-2}", 2},
                                      {"1${EMPTY-2}", 1},
                                      {"${UNSET-2}", 2},
                                      {"${SET:+3}", 3},
                                      {"1${EMPTY:+3}", 1},
                                      {"1${EMPTY+3}", 13},
                                      {"1${UNSET+3}", 1},
                                      {"${SET:?no batch}", 7},
                                      {"${SET?}", 7},
                                      {"${UNSET:-${EMPTY:-${SET}}}", 7},
                                      {"$${UNSET:4}", 4}}) {
    EXPECT_EQ(values_of("compose.yml", compose(value))["max.poll.records"], wanted) << value;
    const std::string variables =
        fmt::format("{}SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=\"{}\"", known, value);
    EXPECT_EQ(values_of("a.env", variables)["max.poll.records"], wanted) << value;
  }
  EXPECT_EQ(values_of("a.env", "SPRING_KAFKA_LISTENER_CONCURRENCY=${UNSET:=2}")["concurrency"], 2);
  EXPECT_EQ(values_of("a.env", "SPRING_KAFKA_LISTENER_CONCURRENCY=${UNSET:3}")["concurrency"], 3);
  EXPECT_EQ(values_of("compose.yml", compose("${SET:-1}"),
                      {"--env-file", write("a.env", "SET=9")})["max.poll.records"],
            9);
}

TEST_F(ConfigTemplates, OfComposeThatHaveNoValueAreRefusedWithTheCause) {
  for (const char* value : {"${IDEMSIM_UNSET}", "$IDEMSIM_UNSET", "${IDEMSIM_UNSET:?say how many}"})
    EXPECT_TRUE(has(refusal("compose.yml", compose(value)), "${IDEMSIM_UNSET} has no value"));
  EXPECT_TRUE(has(refusal("compose.yml", compose("")), "_MAX_POLL_RECORDS} has no value"));
  EXPECT_TRUE(has(refusal("compose.yml", compose("${BATCH:200}")), "Compose refuses"));
  EXPECT_TRUE(has(refusal("a.yml", "spring.kafka.consumer.max-poll-records: ${BATCH:-200}"),
                  "is the shell's form"));
}

TEST_F(ConfigTemplates, NeverFillInASecretOrGrowWithoutEnd) {
  read("a.env", "DB_PASSWORD=hunter2\nSPRING_KAFKA_CONSUMER_GROUP_ID=$DB_PASSWORD");
  EXPECT_FALSE(has(output.out + output.err, "hunter2"));
  std::string doubling = "A=1\n";
  for (int line = 0; line < 60; ++line) doubling += "A=$A$A\n";
  EXPECT_TRUE(
      has(refusal("a.env", doubling + "SPRING_KAFKA_LISTENER_CONCURRENCY=$A"), "expand too far"));
}

}  // namespace
}  // namespace idemsim::test::config_templates_test
