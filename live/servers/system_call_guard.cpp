#include "live/servers/system_call_guard.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstddef>
#include <cstring>
#include <fstream>
#include <vector>

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "live/clock/go_clock.hpp"
#include "live/clock/shared_clock.hpp"
#include "live/servers/borrowed_socket.hpp"

namespace idemsim::live {
namespace {

namespace fs = std::filesystem;

#if defined(__x86_64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#else
// Other processors can also reach `connect` through `socketcall`, which the filter cannot see into.
constexpr std::uint32_t own_architecture = 0;
#endif

/// A system call that names a file, with the positions of its arguments. -1 stands for none.
struct FileCall {
  enum class Kind : std::uint8_t { open, stat, statx, access, rename, other };

  int number;
  Kind kind;
  int folder;
  int path;
  /// The flags of an `open`, or where a `stat` puts its result.
  int detail = -1;
};

constexpr auto file_calls = [] {
  using enum FileCall::Kind;
  return std::to_array<FileCall>({
      {SYS_openat, open, 0, 1, 2},
      {SYS_openat2, other, 0, 1},
      {SYS_newfstatat, stat, 0, 1, 2},
      {SYS_statx, statx, 0, 1, 4},
      {SYS_faccessat, access, 0, 1},
      {SYS_faccessat2, access, 0, 1},
      {SYS_execve, other, -1, 0},
      {SYS_renameat, rename, 2, 3},
      {SYS_renameat2, rename, 2, 3},
#ifdef SYS_open
      {SYS_open, open, -1, 0, 1},
      {SYS_stat, stat, -1, 0, 1},
      {SYS_lstat, stat, -1, 0, 1},
      {SYS_access, access, -1, 0},
      {SYS_rename, rename, -1, 1},
#endif
  });
}();

// Builds a program in classic BPF, whose one register holds what was loaded last.
class Filter {
 public:
  Filter() {
    constexpr std::uint32_t first_x32_call = 0x4000'0000;
    load(offsetof(seccomp_data, arch));
    add(BPF_JMP | BPF_JEQ, own_architecture, 1, 0);
    add(BPF_RET, failure(ENOSYS));
    load(offsetof(seccomp_data, nr));
    add(BPF_JMP | BPF_JGE, first_x32_call, 0, 1);
    add(BPF_RET, failure(ENOSYS));
  }

  static std::uint32_t failure(std::uint32_t error) { return SECCOMP_RET_ERRNO | error; }

  void on_call(int number, std::uint32_t action) {
    load(offsetof(seccomp_data, nr));
    add(BPF_JMP | BPF_JEQ, static_cast<std::uint32_t>(number), 0, 1);
    add(BPF_RET, action);
  }

  void refuse_socket(std::uint32_t family, std::optional<std::uint32_t> type = {}) {
    constexpr std::uint32_t without_flags = 0xf;
    load(offsetof(seccomp_data, nr));
    add(BPF_JMP | BPF_JEQ, SYS_socket, 0, type ? 6 : 3);
    load(offsetof(seccomp_data, args));
    add(BPF_JMP | BPF_JEQ, family, 0, type ? 4 : 1);
    if (type) {
      load(offsetof(seccomp_data, args) + sizeof(std::uint64_t));
      add(BPF_ALU | BPF_AND, without_flags);
      add(BPF_JMP | BPF_JEQ, *type, 0, 1);
    }
    add(BPF_RET, failure(EACCES));
  }

  // Every call that no rule has matched is allowed.
  int install(unsigned flags) {
    add(BPF_RET, SECCOMP_RET_ALLOW);
    const sock_fprog program{static_cast<std::uint16_t>(code_.size()), code_.data()};
    if (own_architecture == 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
    return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
  }

 private:
  void load(std::uint32_t offset) { add(BPF_LD | BPF_ABS, offset); }
  void add(std::uint16_t operation, std::uint32_t value, std::uint8_t skip_if_true = 0,
           std::uint8_t skip_if_false = 0) {
    code_.push_back({operation, skip_if_true, skip_if_false, value});
  }

  std::vector<sock_filter> code_;
};

// io_uring makes connections and opens files with no system call for each. A datagram needs no
// `connect`, and no namespace covers the sockets to a virtual machine's host.
Filter filter_for(const Confinement& confinement) {
  Filter filter;
  filter.on_call(SYS_io_uring_setup, Filter::failure(ENOSYS));
  if (confinement.guards_unix_sockets) {
    filter.refuse_socket(AF_UNIX, SOCK_DGRAM);
    filter.refuse_socket(AF_UNIX, SOCK_RAW);
    filter.refuse_socket(AF_VSOCK);
  }
  return filter;
}

// Without them the command would read the user's real configuration, so it must not run.
bool has_files_of_its_own(const Confinement& confinement) {
  return std::ranges::any_of(confinement.substitutes, &SubstituteFile::may_be_missing);
}

void append_to(const fs::path& log, const std::string& entry) {
  const int file = open(log.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t ignored = ::write(file, entry.data(), entry.size());
  close(file);
}

std::string file_entry(FileUse use, const std::string& path = {}) {
  return static_cast<char>(use) + path + '\0';
}

// Reads up to `size` bytes at one of the call's arguments. A text may end just before a page that
// is not mapped, so the first page is asked for separately.
std::optional<std::string> bytes_at(const seccomp_notif& call, int argument, std::size_t size) {
  constexpr std::size_t page = 4096;
  const std::uint64_t address = call.data.args[argument];
  const std::size_t first = std::min<std::size_t>(size, page - address % page);
  std::string bytes(size, '\0');
  const iovec here{bytes.data(), size};
  const std::array there{iovec{std::bit_cast<void*>(address), first},
                         iovec{std::bit_cast<void*>(address + first), size - first}};
  if (process_vm_readv(static_cast<pid_t>(call.pid), &here, 1, there.data(), there.size(), 0) < 0)
    return std::nullopt;
  return bytes;
}

std::string absolute_for(const seccomp_notif& call, const std::string& path,
                         int folder = AT_FDCWD) {
  if (path.starts_with('/')) return path;
  std::error_code has_exited;
  const std::string link = folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder);
  return fs::read_symlink(fmt::format("/proc/{}/{}", call.pid, link), has_exited) / path;
}

template <class Status>
int write_result(const seccomp_notif& call, int argument, Status status) {
  const iovec here{&status, sizeof status};
  const iovec there{std::bit_cast<void*>(call.data.args[argument]), sizeof status};
  return process_vm_writev(static_cast<pid_t>(call.pid), &here, 1, &there, 1, 0) < 0 ? -errno : 0;
}

// Makes the call on `file`, and returns its result. Returns nothing if it is not one that reads.
std::optional<int> call_on(const fs::path& file, const seccomp_notif& call, const FileCall& layout,
                           int listener) {
  if (layout.kind == FileCall::Kind::access) return 0;
  if (layout.kind == FileCall::Kind::stat) {
    struct stat status{};
    return stat(file.c_str(), &status) == 0 ? write_result(call, layout.detail, status) : -errno;
  }
  if (layout.kind == FileCall::Kind::statx) {
    struct statx status{};
    const bool found = statx(AT_FDCWD, file.c_str(), 0, STATX_BASIC_STATS, &status) == 0;
    return found ? write_result(call, layout.detail, status) : -errno;
  }
  if (layout.kind != FileCall::Kind::open) return std::nullopt;
  const int opened = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return -errno;
  seccomp_notif_addfd gift{
      .id = call.id,
      .srcfd = static_cast<std::uint32_t>(opened),
      .newfd_flags = static_cast<std::uint32_t>(call.data.args[layout.detail] & O_CLOEXEC)};
  const int given = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
  close(opened);
  return given < 0 ? std::nullopt : std::optional(given);
}

struct SocketAddress {
  /// Set for a Unix socket: its absolute path, or @ and its abstract name.
  std::string unix_name;
  /// These three are set for an IP address.
  std::string host;
  std::uint16_t port = 0;
  bool is_local = false;
};

template <class Address>
Address address_from(const std::string& bytes) {
  Address address{};
  std::memcpy(&address, bytes.data(), std::min(bytes.size(), sizeof address));
  return address;
}

SocketAddress ip_address(int family, const void* host, std::uint16_t port) {
  std::array<char, INET6_ADDRSTRLEN> letters{};
  std::string text = inet_ntop(family, host, letters.data(), letters.size());
  // The JVM reaches IPv4 addresses through IPv6 sockets.
  if (text.starts_with("::ffff:")) text.erase(0, text.rfind(':') + 1);
  const bool is_local =
      text.starts_with("127.") || text == "0.0.0.0" || text == "::1" || text == "::";
  if (text.find(':') != text.npos) text = "[" + text + "]";
  return {.host = is_local ? "localhost" : text, .port = ntohs(port), .is_local = is_local};
}

// The address of a `connect` or a `bind`. Returns nothing if the caller's memory cannot be read.
std::optional<SocketAddress> address_in(const seccomp_notif& call) {
  const auto size = static_cast<socklen_t>(call.data.args[2]);
  const auto bytes = bytes_at(call, 1, std::min<std::size_t>(size, sizeof(sockaddr_storage)));
  if (!bytes) return std::nullopt;
  const sa_family_t family = address_from<sockaddr>(*bytes).sa_family;
  if (family == AF_INET) {
    const auto address = address_from<sockaddr_in>(*bytes);
    return ip_address(family, &address.sin_addr, address.sin_port);
  }
  if (family == AF_INET6) {
    const auto address = address_from<sockaddr_in6>(*bytes);
    return ip_address(family, &address.sin6_addr, address.sin6_port);
  }
  if (family != AF_UNIX || bytes->size() <= offsetof(sockaddr_un, sun_path)) return SocketAddress();
  const std::string name = bytes->substr(offsetof(sockaddr_un, sun_path));
  if (name.front() == '\0') return SocketAddress{.unix_name = "@" + name.substr(1)};
  return SocketAddress{.unix_name = absolute_for(call, name.substr(0, name.find('\0')))};
}

void move_the_clock_of_go(pid_t process, const fs::path& clock_file) {
  static_assert(offsetof(SharedClock, offset) == 0 && offsetof(SharedClock, calendar_lead) == 8);
  std::array<std::int64_t, 2> offsets{};
  std::ifstream(clock_file, std::ios::binary)
      .read(reinterpret_cast<char*>(offsets.data()), sizeof offsets);
  GoClock::install(process, std::chrono::nanoseconds(offsets[0] + offsets[1]));
}

// The C library asks these daemons about users and hosts in any program, and does without them.
bool is_a_name_service(std::string_view socket) {
  return std::ranges::any_of(
      std::array{"/run/nscd/", "/run/systemd/", "/run/dbus/", "/sss/pipes/", "/run/avahi-daemon/",
                 "/winbindd/", "/dev/log"},
      [socket](const char* part) { return socket.find(part) != socket.npos; });
}

}  // namespace

std::optional<int> install_system_call_filter(const Confinement& confinement) {
  const bool watches_files = !confinement.file_log.empty();
  const bool substitutes = !confinement.substitutes.empty();
  if (!confinement.guards_unix_sockets && !watches_files && !substitutes) return -1;
  Filter filter = filter_for(confinement);
  if (confinement.guards_unix_sockets) {
    filter.on_call(SYS_connect, SECCOMP_RET_USER_NOTIF);
    filter.on_call(SYS_bind, SECCOMP_RET_USER_NOTIF);
  }
  // Go makes this call before it first reads the time, and few other programs make it at all.
  if (!confinement.clock_file.empty()) filter.on_call(SYS_sigaltstack, SECCOMP_RET_USER_NOTIF);
  const bool holds_all = watches_files || has_files_of_its_own(confinement);
  for (const FileCall& call : file_calls) {
    if (holds_all || (substitutes && call.kind == FileCall::Kind::open))
      filter.on_call(call.number, SECCOMP_RET_USER_NOTIF);
  }
  if (const int listener = filter.install(SECCOMP_FILTER_FLAG_NEW_LISTENER); listener >= 0)
    return listener;

  // Only one filter of a process may hold calls, and some containers have one already. The command
  // then gets no Unix socket at all, not even one of its own.
  if (has_files_of_its_own(confinement)) return std::nullopt;
  if (watches_files) append_to(confinement.file_log, file_entry(FileUse::unknown));
  if (!confinement.guards_unix_sockets) return -1;
  Filter strict = filter_for(confinement);
  strict.refuse_socket(AF_UNIX);
  return strict.install(0) == 0 ? std::optional(-1) : std::nullopt;
}

void SystemCallGuard::answer_one_call() {
  seccomp_notif call{};
  if (ioctl(listener_, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  Answer answer;
  if (call.data.nr == SYS_connect) {
    answer = on_connect(call);
  } else if (call.data.nr == SYS_bind) {
    answer = on_bind(call);
  } else if (call.data.nr == SYS_sigaltstack) {
    move_the_clock_of_go(static_cast<pid_t>(call.pid), confinement_.clock_file);
  } else {
    answer = on_file(call);
  }
  seccomp_notif_resp response{.id = call.id,
                              .val = std::max(answer.value_or(0), 0),
                              .error = std::min(answer.value_or(0), 0)};
  if (!answer) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

SystemCallGuard::Answer SystemCallGuard::on_connect(const seccomp_notif& call) {
  const std::optional<SocketAddress> to = address_in(call);
  if (!to) return -EACCES;
  if (!to->unix_name.empty()) return on_connect_to_a_unix_socket(to->unix_name);
  if (!confinement_.address_book || to->port == 0) return std::nullopt;
  const AddressBook& book = *confinement_.address_book;
  const std::string address = fmt::format("{}:{}", book.host_at(to->host), to->port);
  const bool is_its_own = to->is_local && own_ports_.contains(to->port);

  if (!confinement_.instance.empty()) {
    const BorrowedSocket socket(static_cast<pid_t>(call.pid), static_cast<int>(call.data.args[0]));
    if (socket.is_tcp()) {
      const std::uint16_t port =
          is_its_own ? own_ports_[to->port] : book.port_for(confinement_.instance, address);
      if (port == 0) return -ECONNREFUSED;
      book.add_connection(socket.take_a_port(), address);
      return -socket.connect_to(port);
    }
    // A resolver sorts a host's addresses by connecting a UDP socket to each.
    if (socket.is_available() && to->is_local) return std::nullopt;
  }

  // The network namespace blocks the address, so it is only noted. idemsim's servers have ports
  // that Linux chose, and so a lower port on localhost is one from the command's own configuration.
  // Port 53 is the name server's, and Go's resolver sorts addresses with port 9.
  constexpr std::uint16_t first_chosen_port = 32'768;
  const bool is_ours = is_its_own || (to->is_local && to->port >= first_chosen_port);
  if (!is_ours && to->port != 9 && to->port != 53)
    log_once(confinement_.blocked_log, address + "\n");
  return std::nullopt;
}

SystemCallGuard::Answer SystemCallGuard::on_connect_to_a_unix_socket(const std::string& name) {
  std::error_code missing;
  const bool is_abstract = name.starts_with('@');
  if (!is_abstract && !fs::exists(name, missing)) return -ENOENT;
  const auto is_the_same = [&](const std::string& own) {
    return is_abstract ? own == name
                       : fs::weakly_canonical(own, missing) == fs::canonical(name, missing);
  };
  if (std::ranges::any_of(own_sockets_, is_the_same)) return std::nullopt;
  if (!is_a_name_service(name)) log_once(confinement_.blocked_log, name + "\n");
  return -EACCES;
}

// A `bind` to a path that exists fails, and the socket there is still someone else's. The instances
// share one network, so each gets a free port in place of the one that it asks for.
SystemCallGuard::Answer SystemCallGuard::on_bind(const seccomp_notif& call) {
  const std::optional<SocketAddress> at = address_in(call);
  if (!at) return std::nullopt;
  const std::string& name = at->unix_name;
  std::error_code missing;
  if (name.starts_with('@') || (!name.empty() && !fs::exists(fs::symlink_status(name, missing))))
    own_sockets_.insert(name);
  if (at->host.empty()) return std::nullopt;

  if (!confinement_.instance.empty()) {
    const BorrowedSocket socket(static_cast<pid_t>(call.pid), static_cast<int>(call.data.args[0]));
    if (const std::uint16_t port = socket.is_tcp() || at->port != 0 ? socket.take_a_port() : 0) {
      if (socket.is_tcp()) own_ports_[port] = own_ports_[at->port] = port;
      return 0;
    }
  }
  own_ports_[at->port] = at->port;
  return std::nullopt;
}

SystemCallGuard::Answer SystemCallGuard::on_file(const seccomp_notif& call) {
  const FileCall& layout = *std::ranges::find(file_calls, call.data.nr, &FileCall::number);
  std::optional<std::string> path = bytes_at(call, layout.path, PATH_MAX);
  if (!path && errno == EPERM && has_files_of_its_own(confinement_)) return -EACCES;
  if (!path && errno == EPERM) log_once(confinement_.file_log, file_entry(FileUse::unknown));
  if (!path || path->front() == '\0') return std::nullopt;
  const int folder = layout.folder < 0 ? AT_FDCWD : static_cast<int>(call.data.args[layout.folder]);
  path = absolute_for(call, path->substr(0, path->find('\0')), folder);
  if (path->starts_with("/proc/") || path->starts_with("/sys/") ||
      (path->starts_with("/dev/") && !path->starts_with("/dev/shm/")) ||
      path->starts_with(confinement_.workspace.string()) ||
      fs::path(*path).parent_path() == confinement_.clock_file.parent_path())
    return std::nullopt;

  const bool writes = layout.kind == FileCall::Kind::rename ||
                      (layout.kind == FileCall::Kind::open &&
                       (call.data.args[layout.detail] & O_ACCMODE) != O_RDONLY);
  const std::string plain = fs::path(*path).lexically_normal();
  for (const SubstituteFile& substitute : confinement_.substitutes) {
    if (!writes && plain.ends_with(substitute.ending) &&
        (substitute.may_be_missing || layout.kind == FileCall::Kind::open))
      return call_on(substitute.file, call, layout, listener_);
  }
  log_once(confinement_.file_log, file_entry(writes ? FileUse::written : FileUse::read, *path));
  return std::nullopt;
}

void SystemCallGuard::log_once(const fs::path& log, const std::string& entry) {
  if (!log.empty() && logged_.insert(entry).second) append_to(log, entry);
}

}  // namespace idemsim::live
