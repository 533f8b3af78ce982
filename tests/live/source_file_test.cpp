// The path under which a finding names a file of a real service.
#include "studies/service/source_file.hpp"

#include "tests/support/command_line.hpp"

namespace idemsim::test::source_file_test {
namespace {

using SourceFile = InFolder;
using studies::path_of_the_source;

constexpr const char* listener = "com/acme/Listener.java";

TEST_F(SourceFile, IsFoundInItsModuleAndNotAmongCopiesOrTests) {
  for (const char* root : {"pay/target/delombok/", "pay/src/test/java/", "mail/src/main/java/"})
    write(root + std::string(listener), "");
  const std::string own = write("pay/src/main/java/com/acme/Listener.java", "");
  EXPECT_EQ(path_of_the_source(listener, folder / "pay"), own);
}

TEST_F(SourceFile, IsFoundInTheRepositoryUnlessTwoModulesHaveIt) {
  write(".git/HEAD", "");
  write("deploy/pay.service.json", "");
  const std::string own = write("pay/src/main/java/com/acme/Listener.java", "");
  EXPECT_EQ(path_of_the_source(listener, folder / "deploy"), own);
  write("mail/src/main/java/com/acme/Listener.java", "");
  EXPECT_EQ(path_of_the_source(listener, folder / "deploy"), listener);
}

TEST_F(SourceFile, IsNamedFromTheWorkingDirectory) {
  write("pay/app/consumer.py", "");
  const std::filesystem::path earlier = std::filesystem::current_path();
  std::filesystem::current_path(folder);
  EXPECT_EQ(path_of_the_source("app/consumer.py", folder / "pay"), "pay/app/consumer.py");
  EXPECT_EQ(path_of_the_source("app/other.py", folder / "pay"), "app/other.py");
  std::filesystem::current_path(earlier);
}

}  // namespace
}  // namespace idemsim::test::source_file_test
