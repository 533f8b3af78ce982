// Where the connections of an isolated instance go. idemsim, its name server and the instances'
// keepers are separate threads and processes, so they share this through the files of one folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace idemsim::live {

/// An address is written as "kafka:29092" or "10.0.0.7:5432". Any loopback address is "localhost".
bool address_matches(const std::string& pattern, const std::string& address);

class AddressBook {
 public:
  struct Forward {
    /// An address, or a host alone for all its ports. It may hold a *.
    std::string pattern;
    /// A port on the loopback, or 0 to refuse the connection.
    std::uint16_t port = 0;
  };

  explicit AddressBook(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The name server has given `ip` to `host`.
  void add_host(const std::string& ip, const std::string& host) const;
  /// It is `ip` itself if no host has it.
  std::string host_at(const std::string& ip) const;

  /// The first that matches an address counts.
  void set_forwards(const std::string& instance, const std::vector<Forward>& forwards) const;
  std::uint16_t port_for(const std::string& instance, const std::string& address) const;

  /// A proxy sees only the port that a connection comes from, and looks up what was dialled by it.
  void add_connection(std::uint16_t from_port, const std::string& address) const;
  std::string address_dialled_from(std::uint16_t port) const;

 private:
  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

  std::filesystem::path folder_;
};

}  // namespace idemsim::live
