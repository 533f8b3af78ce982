// What a user's command can reach. No real server starts here, and every socket is the test's own.
#include "live/servers/isolation.hpp"

#include <thread>

#include <arpa/inet.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "live/servers/child_process.hpp"
#include "live/servers/code_files.hpp"
#include "tests/live/real_servers.hpp"

namespace idemsim::test::isolation_test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Prints whether each argument can be reached: a port on localhost, a path, or @ and a name.
constexpr const char* probe = R"(
import socket, sys
for to in sys.argv[1:]:
    try:
        if to.isdigit(): socket.create_connection(("127.0.0.1", int(to)))
        else: socket.socket(socket.AF_UNIX).connect(to.replace("@", "\0"))
        print("reached", end=" ")
    except OSError: print("refused", end=" ")
)";

bool soon(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 3'000 && !holds(); ++tries) std::this_thread::sleep_for(10ms);
  return holds();
}

// The processes of a test inherit a lock on this file, so it is free only when all are gone.
bool is_locked(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool locked = flock(file, LOCK_EX | LOCK_NB) != 0;
  close(file);
  return locked;
}

void listen_at(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  if (name.front() == '@') address.sun_path[0] = '\0';
  const int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ASSERT_EQ(bind(server, reinterpret_cast<sockaddr*>(&address),
                 static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size())),
            0);
  ASSERT_EQ(listen(server, 9), 0);
}

// A free port below those that Linux chooses, as a developer's own database has.
std::string listen_on_a_fixed_port() {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  for (std::uint16_t port = 20'000;; ++port) {
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (bind(server, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
        listen(server, 9) == 0)
      return std::to_string(port);
  }
}

// As a container's default profile does.
void refuse_namespaces() {
  std::array code{sock_filter{BPF_LD | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                  sock_filter{BPF_JMP | BPF_JEQ, 0, 1, SYS_unshare},
                  sock_filter{BPF_RET, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                  sock_filter{BPF_RET, 0, 0, SECCOMP_RET_ALLOW}};
  const sock_fprog program{code.size(), code.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

enum class Machine : std::uint8_t { as_it_is, ordinary_user, container_with_only_a_loopback };

class Isolated : public WithRealServers, public testing::WithParamInterface<Machine> {
 protected:
  // A process cannot undo what these tests do to it, so each runs in a child.
  pid_t start_on_the_machine(const std::function<void()>& test) const {
    fs::permissions(folder, fs::perms::all);
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child != 0) return child;
    std::optional<live::PrivateNetwork> container;
    fs::current_path(folder);
    if (GetParam() == Machine::container_with_only_a_loopback) {
      EXPECT_TRUE(container.emplace().is_private());
      refuse_namespaces();
    } else if (GetParam() == Machine::ordinary_user && geteuid() == 0) {
      constexpr uid_t nobody = 65'534;
      EXPECT_TRUE(setgroups(0, nullptr) == 0 && setgid(nobody) == 0 && setuid(nobody) == 0);
      prctl(PR_SET_DUMPABLE, 1);
    }
    setenv("PATH", "/usr/bin:/bin", 1);  // NOLINT(concurrency-mt-unsafe): one thread.
    EXPECT_NO_THROW(test());
    std::fflush(nullptr);
    _exit(HasFailure() ? 1 : 0);
  }
  void on_the_machine(const std::function<void()>& test) const {
    int status = -1;
    waitpid(start_on_the_machine(test), &status, 0);
    EXPECT_EQ(status, 0);
  }
  static bool has_namespaces() { return GetParam() != Machine::container_with_only_a_loopback; }
};

struct IsolatedRun {
  explicit IsolatedRun(const live::ServiceFile& service = {}) : isolation(service, workspace) {}

  live::LaunchOptions launch(std::vector<std::string> command) const {
    return {.command = std::move(command),
            .log = workspace.log("command"),
            .confinement = workspace.confinement};
  }
  std::string output_of(std::vector<std::string> command) const {
    return live::output_of(launch(std::move(command)), "the command");
  }

  live::Workspace workspace;
  live::Isolation isolation;
};

TEST_P(Isolated, ReachesNoServerOutsideAndNamesThoseThatItTried) {
  on_the_machine([&] {
    const std::string abstract = "@" + folder.filename().string();
    const std::string port = listen_on_a_fixed_port();
    listen_at(abstract);
    const IsolatedRun run;
    listen_at("late.sock");
    fs::create_symlink("late.sock", "link.sock");
    EXPECT_EQ(run.output_of({"python3", "-c", probe, abstract, folder / "late.sock", "link.sock"}),
              "refused refused refused ");
    std::set<std::string> tried{abstract, folder / "late.sock", folder / "link.sock"};
    if (has_namespaces()) {
      EXPECT_EQ(run.output_of({"python3", "-c", probe, port}), "refused ");
      tried.insert("localhost:" + port);
    }
    EXPECT_EQ(run.isolation.blocked(), tried);
    EXPECT_EQ(run.isolation.opening().empty(), has_namespaces());
  });
}

TEST_P(Isolated, ReachesItsOwnUnixSocketButNotOneThatItFailedToBind) {
  on_the_machine([] {
    listen_at("taken.sock");
    const std::string binds = R"(
import socket
own = socket.socket(socket.AF_UNIX); own.bind("own.sock"); own.listen()
try: socket.socket(socket.AF_UNIX).bind("taken.sock")
except OSError: pass
try: socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
except OSError: print("no datagrams", end=" ")
)";
    EXPECT_EQ(IsolatedRun().output_of({"python3", "-c", binds + probe, "./own.sock", "taken.sock"}),
              "no datagrams reached refused ");
  });
}

TEST_P(Isolated, ReachesEverythingIfTheUserSaysSo) {
  on_the_machine([] {
    const std::string port = listen_on_a_fixed_port();
    listen_at("a.sock");
    const IsolatedRun run({.private_network = false});
    EXPECT_EQ(run.output_of({"python3", "-c", probe, port, "a.sock"}), "reached reached ");
    EXPECT_TRUE(has(run.isolation.opening(), "Warning: because of --no-private-network"));
  });
}

TEST_P(Isolated, HasItsHostNamesAnsweredInsideTheNetwork) {
  if (!has_namespaces()) GTEST_SKIP() << "there is no name server without a private network";
  on_the_machine([] {
    const IsolatedRun run;
    ASSERT_TRUE(run.workspace.confinement.has_a_private_network);
    run.output_of({"bash", "-c", "! : <>/dev/tcp/psp.invalid/443"});
    EXPECT_EQ(run.isolation.blocked(), std::set<std::string>{"psp.invalid:443"});
  });
}

// The test's one listener, inside the network, stands for a proxy.
TEST_P(Isolated, AnInstanceReachesItsProxyWhateverItDials) {
  if (!has_namespaces()) GTEST_SKIP() << "nothing is forwarded without a private network";
  on_the_machine([] {
    const std::string outside = listen_on_a_fixed_port();
    IsolatedRun run;
    ASSERT_TRUE(run.workspace.confinement.has_a_private_network);
    const auto proxy = static_cast<std::uint16_t>(std::stoi(listen_on_a_fixed_port()));
    const live::AddressBook& book = *run.workspace.confinement.address_book;
    book.set_forwards(run.workspace.confinement.instance = "0",
                      {{"metrics.*", 0}, {"localhost:" + outside, 0}, {"*", proxy}});

    std::istringstream ports(run.output_of({"python3", "-c", R"(
import socket, sys
for to in [("Kafka.invalid", 29092), ("192.0.2.7", 5432), ("127.0.0.1", 9092),
           ("metrics.invalid", 80), ("localhost", int(sys.argv[1]))]:
    try: print(socket.create_connection(to, timeout=5).getsockname()[1])
    except ConnectionRefusedError: print(0))",
                                            outside}));
    std::vector<std::string> dialled;
    for (std::uint16_t port = 0; ports >> port;) dialled.push_back(book.address_dialled_from(port));
    EXPECT_EQ(dialled, (std::vector<std::string>{"kafka.invalid:29092", "192.0.2.7:5432",
                                                 "localhost:9092", "", ""}));
  });
}

TEST_P(Isolated, TwoInstancesListenOnOnePortAndEachReachesItself) {
  if (!has_namespaces()) GTEST_SKIP() << "nothing is forwarded without a private network";
  on_the_machine([] {
    IsolatedRun run;
    run.workspace.confinement.instance = "0";
    const std::string service = R"(
import socket, sys, time
server = socket.create_server(("", 8080)); server.settimeout(5)
client = socket.create_connection(("localhost", 8080)); server.accept()
open(sys.argv[1], "w"); time.sleep(int(sys.argv[2])))";
    const live::ChildProcess first(run.launch({"python3", "-c", service, "first", "60"}));
    ASSERT_TRUE(soon([] { return fs::exists("first"); }));
    run.output_of({"python3", "-c", service, "second", "0"});
    EXPECT_TRUE(fs::exists("second"));
  });
}

TEST_P(Isolated, ReadsASubstituteAndLeavesTheUsersFilesAlone) {
  on_the_machine([&] {
    IsolatedRun run;
    const std::string own = write("own", "for A\n");
    write("there.yml", "the user's\n");
    for (const char* name : {"there.yml", "missing.yml"})
      run.workspace.confinement.substitutes.push_back({fs::canonical(folder) / name, own, true});
    EXPECT_EQ(run.output_of({"sh", "-c",
                             "cat there.yml; test -f ./missing.yml -a -r missing.yml && "
                             "stat -c %s missing.yml && cat missing.yml"}),
              "for A\n6\nfor A\n");
    EXPECT_EQ(contents_of("there.yml"), "the user's\n");
    EXPECT_FALSE(fs::exists("missing.yml"));
  });
}

TEST_P(Isolated, GetsOnlyTheUsualVariablesAndThoseThatAreNamed) {
  on_the_machine([] {
    for (const char* name : {"STRIPE_KEY", "SPRING_PROFILES_ACTIVE", "JAVA_TOOL_OPTIONS", "OTEL_A"})
      setenv(name, "of the shell", 1);  // NOLINT(concurrency-mt-unsafe): one thread.
    const std::string variables = IsolatedRun({.inherit_env = {"OTEL_*"}}).output_of({"env"});
    EXPECT_TRUE(has(variables, "PATH=/usr/bin:/bin\n"));
    EXPECT_TRUE(has(variables, "OTEL_A=of the shell\n"));
    EXPECT_EQ(variables.find("of the shell"), variables.rfind("of the shell")) << variables;
  });
}

TEST_P(Isolated, SeesNoOtherProcessAndHasAnIdOfItsOwn) {
  if (!has_namespaces()) GTEST_SKIP() << "this needs a PID namespace";
  on_the_machine([] {
    const IsolatedRun run;
    const std::vector<std::string> command{"sh", "-c", "cd /proc; echo [0-9]*; ! cat 1/environ"};
    const std::string processes = run.output_of(command);
    EXPECT_EQ(std::ranges::count(processes, ' '), 1) << processes;
    EXPECT_NE(run.output_of(command), processes);
  });
}

TEST_P(Isolated, LeavesNoProcessWhenIdemsimIsKilled) {
  const pid_t idemsim = start_on_the_machine([] {
    const IsolatedRun run;
    const live::ChildProcess child(run.launch(
        {"sh", "-c", "exec 9>lock; flock 9; (setsid sh -c 'touch ready; sleep 60' &); sleep 60"}));
    std::this_thread::sleep_for(1min);
  });
  EXPECT_TRUE(soon([&] { return fs::exists(folder / "ready"); }));
  EXPECT_TRUE(is_locked(folder / "lock"));
  kill(idemsim, SIGKILL);
  EXPECT_TRUE(soon([&] { return !is_locked(folder / "lock"); }));
  EXPECT_TRUE(soon([] { return waitpid(-1, nullptr, WNOHANG) == -1; }));
}

TEST_P(Isolated, IsPausedAndKilledEvenIfItLeavesItsProcessGroup) {
  on_the_machine([] {
    const IsolatedRun run;
    live::ChildProcess child(run.launch(
        {"sh", "-c",
         "exec 9>lock; flock 9; setsid sh -c 'while :; do echo >>ticks; sleep .01; done' & wait"}));
    const auto ticks = [] { return contents_of("ticks").size(); };
    ASSERT_TRUE(soon([&] { return ticks() > 0; }));
    child.signal(SIGSTOP);
    std::this_thread::sleep_for(100ms);
    const std::size_t before = ticks();
    std::this_thread::sleep_for(200ms);
    EXPECT_EQ(ticks(), before);
    child.signal(SIGCONT);
    EXPECT_TRUE(soon([&] { return ticks() > before; }));
    child.signal(SIGKILL);
    EXPECT_TRUE(soon([&] { return !child.running(); }));
    EXPECT_FALSE(is_locked("lock"));
  });
}

TEST_P(Isolated, IsKnownByEveryFileThatItReads) {
  on_the_machine([&] {
    for (const auto& [changed, is_code] :
         std::vector<std::pair<std::string, bool>>{{"lib/rules.py", true},
                                                   {"lib/plugin.py", true},
                                                   {"optional.yml", true},
                                                   {"app.log", false},
                                                   {"lib/notes.txt", false}}) {
      for (const char* old : {"lib", "optional.yml"}) fs::remove_all(old);
      write("lib/rules.py", "key = 1");
      IsolatedRun run;
      // Python reads only the compiled form of a module that it has imported before.
      const std::vector<std::string> service{"python3", "-c", R"(
import os, sys
sys.path.append("lib"); import rules
os.path.exists("optional.yml"); open("app.log", "a").write("up"); open("app.log").read())"};
      run.output_of(service);
      live::CodeFiles code(run.workspace.confinement.file_log = run.workspace.log("files"));
      run.output_of(service);
      live::FileStamps stored;
      for (auto& [path, stamp] : code.newly_used()) stored[path] = std::move(stamp);
      EXPECT_EQ(live::a_changed_file_among(stored), std::nullopt);
      write(changed, "key = 2");
      EXPECT_EQ(live::a_changed_file_among(stored).has_value(), is_code) << changed;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(OnEachMachine, Isolated,
                         testing::Values(Machine::as_it_is, Machine::ordinary_user,
                                         Machine::container_with_only_a_loopback));

using WithoutNamespaces = Isolated;

TEST_P(WithoutNamespaces, NoCommandStartsOnAMachineWithANetwork) {
  if (!has(contents_of("/proc/self/net/route"), "\t00000000\t"))
    GTEST_SKIP() << "this machine has no network";
  const std::string service = write("a.service.json", R"({"command": ["touch", "started"],
      "setup": {"command": ["touch", "started"]}, "topic": "orders", "private_network": true})");
  on_the_machine([&] {
    refuse_namespaces();
    for (const std::vector<std::string>& command :
         std::vector<std::vector<std::string>>{{"verify", service},
                                               {"live", "baseline", "--service", service},
                                               {"check", "baseline", "--service", service},
                                               {"live", "baseline", "--", "touch", "started"}}) {
      const Output output = idemsim(command);
      EXPECT_EQ(output.code, 2);
      EXPECT_TRUE(has(output.err, "Linux does not allow a private network here"));
      EXPECT_TRUE(has(output.err, command.back() == service ? R"("private_network": false)"
                                                            : "--no-private-network"));
      EXPECT_FALSE(fs::exists("started"));
    }
  });
}

INSTANTIATE_TEST_SUITE_P(OnEachMachine, WithoutNamespaces,
                         testing::Values(Machine::as_it_is, Machine::ordinary_user));

}  // namespace
}  // namespace idemsim::test::isolation_test
