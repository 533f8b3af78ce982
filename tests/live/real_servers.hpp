// A test that starts real servers. Their files go to the test's folder, and no process may be left.
#pragma once

#include <csignal>

#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/command_line.hpp"

namespace idemsim::test {

class WithRealServers : public InFolder {
 protected:
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs between tests.
  void SetUp() override {
    InFolder::SetUp();
    std::filesystem::permissions(folder, std::filesystem::perms::others_exec,
                                 std::filesystem::perm_options::add);
    setenv("TMPDIR", folder.c_str(), 1);
  }
  void TearDown() override {
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
    unsetenv("TMPDIR");
    InFolder::TearDown();
  }
  // NOLINTEND(concurrency-mt-unsafe)

  /// The JSON result of a search of that service file.
  static nlohmann::json verify(const std::string& file, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"verify", file, "--format", "json"});
    const Output output = idemsim(flags);
    if (output.out.empty()) throw std::runtime_error(output.err);
    return nlohmann::json::parse(output.out);
  }
};

/// An isolated service cannot signal idemsim, so it creates a file to have Ctrl-C pressed. This is
/// a process, because an ordinary user cannot enter a namespace while a second thread runs.
class CtrlCWhenFileAppears {
 public:
  explicit CtrlCWhenFileAppears(const std::filesystem::path& file) : watcher_(fork()) {
    if (watcher_ != 0) return;
    while (getppid() == test_ && !std::filesystem::exists(file)) usleep(10'000);
    if (getppid() == test_) kill(test_, SIGINT);
    _exit(0);
  }
  CtrlCWhenFileAppears(const CtrlCWhenFileAppears&) = delete;
  CtrlCWhenFileAppears& operator=(const CtrlCWhenFileAppears&) = delete;
  ~CtrlCWhenFileAppears() {
    if (watcher_ < 0) return;
    kill(watcher_, SIGKILL);
    waitpid(watcher_, nullptr, 0);
  }

 private:
  pid_t test_ = getpid();
  pid_t watcher_;
};

}  // namespace idemsim::test
