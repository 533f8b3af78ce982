// The DNS server of the private network. It asks no other server. Each host gets an address of its
// own, by which a keeper later tells which host a connection is meant for.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "live/servers/address_book.hpp"

namespace idemsim::live {

/// Listens on 127.0.0.1:53, so create it only inside a PrivateNetwork. It has its own thread,
/// because idemsim's thread may be waiting for a command that is waiting for an answer.
class NameServer {
 public:
  explicit NameServer(AddressBook book);
  NameServer(const NameServer&) = delete;
  NameServer& operator=(const NameServer&) = delete;
  ~NameServer();

  /// The names whose SRV records were asked for, as for a mongodb+srv:// URL. It has none.
  std::set<std::string> unknown_services() const;

 private:
  void serve();
  std::uint32_t address_of(const std::string& host);

  AddressBook book_;
  int socket_;
  std::map<std::string, std::uint32_t> addresses_;
  mutable std::mutex mutex_;
  std::set<std::string> unknown_services_;
  std::thread thread_;
};

}  // namespace idemsim::live
