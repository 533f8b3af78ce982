#include "live/servers/isolation.hpp"

#include <fstream>

#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "live/servers/keeper.hpp"
#include "live/servers/process_tree.hpp"
#include "live/servers/system_call_guard.hpp"

namespace idemsim::live {
namespace {

bool has_only_a_loopback() {
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) return false;
  bool has_another = false;
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next)
    has_another = has_another || (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP;
  freeifaddrs(interfaces);
  return !has_another;
}

bool can_guard_unix_sockets() {
  return succeeds_in_a_child(
      [] { return install_system_call_filter({.guards_unix_sockets = true}).has_value(); });
}

int kernel_setting(const std::string& name) {
  int value = -1;
  std::ifstream("/proc/sys/" + name) >> value;
  return value;
}

std::string how_to_allow_namespaces() {
  if (geteuid() != 0 && kernel_setting("kernel/apparmor_restrict_unprivileged_userns") == 1)
    return "Allow it with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`";
  if (geteuid() != 0 && kernel_setting("kernel/unprivileged_userns_clone") == 0)
    return "Allow it with `sudo sysctl kernel.unprivileged_userns_clone=1`";
  return "If this is a container, start it with `--network none`, or as root with `--cap-add "
         "SYS_ADMIN --cap-add NET_ADMIN --cap-add SYS_PTRACE`. Otherwise check that `sysctl "
         "user.max_user_namespaces "
         "user.max_net_namespaces` gives more than 0 for both";
}

std::string opt_out_for(const ServiceFile& service) {
  return service.is_a_file() ? fmt::format(R"("private_network": false in {})", service.path)
                             : "--no-private-network";
}

[[noreturn]] void refuse_to_start(const ServiceFile& service, std::string_view cause,
                                  std::string_view remedy) {
  throw InputError(fmt::format(
      "the service was not started: {}. {}. If nothing that this machine can reach would be harmed "
      "by repeated orders, you can go without isolation with {}",
      cause, remedy, opt_out_for(service)));
}

}  // namespace

Isolation::Isolation(const ServiceFile& service, Workspace& workspace)
    : confinement_(workspace.confinement) {
  Confinement& confinement = workspace.confinement;
  confinement.inherited_variables = service.inherit_env;
  if (service.private_network) {
    const bool is_cut_off = has_only_a_loopback();
    confinement.has_a_private_network = network_.emplace().is_private();
    confinement.guards_unix_sockets = can_guard_unix_sockets();
    if (!confinement.has_a_private_network && !is_cut_off) {
      refuse_to_start(service,
                      "Linux does not allow a private network here, so it could reach any host "
                      "that its own configuration names",
                      how_to_allow_namespaces());
    }
    if (!confinement.guards_unix_sockets && !is_cut_off) {
      refuse_to_start(service,
                      "Linux does not allow a seccomp filter here, so it could reach Unix sockets "
                      "such as Docker's",
                      "Use a kernel with seccomp, on x86-64 or ARM64");
    }
    if (!confinement.has_a_private_network || !confinement.guards_unix_sockets) {
      opening_ =
          "Linux does not allow full isolation here. This machine has only a loopback, so the "
          "service can reach nothing but the servers on it";
    }
  } else {
    opening_ = fmt::format(
        "Warning: because of {}, the service can reach any host or Unix socket that its own "
        "configuration names",
        opt_out_for(service));
  }
  // An ordinary user can create these namespaces only inside the private network's user namespace.
  confinement.hides_other_processes = can_hide_other_processes();

  const std::filesystem::path folder = workspace.folder("isolation");
  confinement.blocked_log = folder / "blocked";
  if (confinement.has_a_private_network) {
    name_server_.emplace(confinement.address_book.emplace(workspace.folder("addresses")));
    confinement.resolver_file = folder / "resolv.conf";
    std::ofstream(confinement.resolver_file) << "nameserver 127.0.0.1\nsearch .\n";
  }
}

std::set<std::string> Isolation::blocked() const {
  std::set<std::string> all =
      name_server_ ? name_server_->unknown_services() : std::set<std::string>();
  std::ifstream lines(confinement_.blocked_log);
  for (std::string line; std::getline(lines, line);) all.insert(line);
  return all;
}

}  // namespace idemsim::live
