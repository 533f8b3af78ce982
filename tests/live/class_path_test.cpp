// Which classes are a JVM service's own, for each way to start one.
#include "live/stacks/class_path.hpp"

#include "live/servers/child_process.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::class_path_test {
namespace {

class OwnClasses : public InFolder {
 protected:
  /// Packs empty files with those names into app.jar, with the JDK's own tool.
  void make_a_jar(const std::string& manifest, const std::vector<std::string>& names) const {
    for (const std::string& name : names) write("contents/" + name, "");
    write("manifest", manifest);
    live::output_of({.command = {"jar", "cfm", "app.jar", "manifest", "-C", "contents", "."},
                     .log = folder / "jar.log",
                     .folder = folder},
                    "jar");
  }
};

TEST_F(OwnClasses, OfASpringBootJarAreInBootInfClassesAlsoBehindAStartScript) {
  make_a_jar(
      "Main-Class: org.springframework.boot.loader.launch.JarLauncher\n"
      "Start-Class: com.acme.payments.AnApplicationWhoseNameIsTooLongForOneLineOfAManifest\n",
      {"BOOT-INF/classes/billing/Listener.class", "BOOT-INF/lib/spring-kafka-3.3.1.jar",
       "org/springframework/boot/loader/launch/JarLauncher.class"});
  write("script.jar", "#!/bin/sh\n" + contents_of(folder / "app.jar"));
  for (const char* jar : {"app.jar", "script.jar"}) {
    const live::ClassPath classes({"-Xmx1g", "-jar", jar, "--debug"}, folder);
    EXPECT_TRUE(classes.is_own("billing/Listener")) << jar;
    EXPECT_TRUE(classes.is_own("com/acme/common/Gateway")) << jar;
    EXPECT_FALSE(classes.is_own("org/springframework/boot/loader/launch/JarLauncher")) << jar;
    EXPECT_TRUE(classes.has_spring_kafka()) << jar;
  }
}

TEST_F(OwnClasses, OfAShadedJarAreNearItsMainClass) {
  make_a_jar("Main-Class: io.github.acme.Main\n",
             {"io/github/acme/Main.class", "io/github/resilience4j/Retry.class"});
  const live::ClassPath classes({"-jar", "app.jar"}, folder);
  EXPECT_TRUE(classes.is_own("io/github/acme/pay/Listener"));
  EXPECT_FALSE(classes.is_own("io/github/resilience4j/Retry"));
  EXPECT_FALSE(classes.has_spring_kafka());
}

TEST_F(OwnClasses, AreInTheClassFoldersThatAFileOfArgumentsNames) {
  write("target/classes/billing/Listener.class", "");
  write("lib/damaged.jar", "PK\5\6 and no more");
  write("jvm.args",
        "# -jar old.jar\n-cp \"lib/*:target/classes\"\n--add-opens java.base/java.io=x\n");
  const live::ClassPath classes({"@jvm.args", "com.acme.Main"}, folder);
  EXPECT_TRUE(classes.is_own("billing/Listener"));
  EXPECT_TRUE(classes.is_own("com/acme/Gateway"));
  EXPECT_FALSE(classes.is_own("com/zaxxer/hikari/HikariDataSource"));
}

}  // namespace
}  // namespace idemsim::test::class_path_test
