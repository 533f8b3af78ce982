// The DNS server of the private network. It knows no host and asks no other server, and exists so
// that idemsim can tell the user which hosts the service looked for.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace idemsim::live {

/// Listens on 127.0.0.1:53, so create it only inside a PrivateNetwork. It has its own thread,
/// because idemsim's thread may be waiting for a command that is waiting for an answer.
class NameServer {
 public:
  NameServer();
  NameServer(const NameServer&) = delete;
  NameServer& operator=(const NameServer&) = delete;
  ~NameServer();

  /// The names whose addresses were asked for.
  std::set<std::string> hosts() const;

 private:
  void serve();

  int socket_;
  mutable std::mutex mutex_;
  std::set<std::string> hosts_;
  std::thread thread_;
};

}  // namespace idemsim::live
