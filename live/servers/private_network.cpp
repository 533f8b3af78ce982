#include "live/servers/private_network.hpp"

#include <fstream>
#include <string>

#include <fcntl.h>
#include <fmt/format.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "live/servers/process_tree.hpp"

namespace idemsim::live {
namespace {

bool write_setting(const char* path, const std::string& text) {
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

// An ordinary user may make a network only inside a user namespace, where it keeps its own ids.
// Root does without, because PostgreSQL must then run as a second user.
bool enter_user_namespace() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  return user != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
         write_setting("/proc/self/setgroups", "deny") &&
         write_setting("/proc/self/uid_map", fmt::format("{0} {0} 1", user)) &&
         write_setting("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
}

bool enter_new_network() {
  if (unshare(CLONE_NEWNET) != 0 && !enter_user_namespace()) return false;
  ifreq loopback{};
  std::string_view("lo").copy(loopback.ifr_name, IFNAMSIZ - 1);
  loopback.ifr_flags = IFF_UP;
  const int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (control < 0) return false;
  const bool is_up = ioctl(control, SIOCSIFFLAGS, &loopback) == 0;
  close(control);
  return is_up;
}

}  // namespace

// Ubuntu's AppArmor lets a user enter a namespace and then refuses to bring its loopback up. There
// is no way back from that, so a child process tries first.
PrivateNetwork::PrivateNetwork()
    : first_network_(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)),
      is_private_(succeeds_in_a_child(enter_new_network) && enter_new_network()) {}

PrivateNetwork::~PrivateNetwork() {
  if (first_network_ < 0) return;
  if (is_private_) setns(first_network_, CLONE_NEWNET);
  close(first_network_);
}

}  // namespace idemsim::live
