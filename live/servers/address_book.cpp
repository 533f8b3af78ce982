#include "live/servers/address_book.hpp"

#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fnmatch.h>

namespace idemsim::live {

// A host's name has at most 253 characters.
constexpr std::streamoff room_for_an_address = 512;

bool address_matches(const std::string& pattern, const std::string& address) {
  return pattern == address || fnmatch(pattern.c_str(), address.c_str(), FNM_CASEFOLD) == 0 ||
         fnmatch((pattern + ":*").c_str(), address.c_str(), FNM_CASEFOLD) == 0;
}

void AddressBook::add_host(const std::string& ip, const std::string& host) const {
  write("host-" + ip, host);
}

std::string AddressBook::host_at(const std::string& ip) const {
  const std::string host = read("host-" + ip);
  return host.empty() ? ip : host;
}

void AddressBook::set_forwards(const std::string& instance,
                               const std::vector<Forward>& forwards) const {
  std::string lines;
  for (const auto& [pattern, port] : forwards) lines += fmt::format("{} {}\n", port, pattern);
  write("forwards-" + instance, lines);
}

std::uint16_t AddressBook::port_for(const std::string& instance, const std::string& address) const {
  std::istringstream lines(read("forwards-" + instance));
  for (Forward each; lines >> each.port && std::getline(lines.ignore(), each.pattern);) {
    if (address_matches(each.pattern, address)) return each.port;
  }
  return 0;
}

// A pool that retries makes thousands of connections, and a file for each would slow every step of
// the clock. An entry is written before its connection is made, so nobody reads half of one.
void AddressBook::add_connection(std::uint16_t from_port, const std::string& address) const {
  const std::filesystem::path path = folder_ / "connections";
  std::ofstream(path, std::ios::app).close();
  std::fstream(path).seekp(from_port * room_for_an_address)
      << address.substr(0, room_for_an_address - 1) << '\0';
}

std::string AddressBook::address_dialled_from(std::uint16_t port) const {
  std::ifstream file(folder_ / "connections");
  std::string address;
  std::getline(file.seekg(port * room_for_an_address), address, '\0');
  return address;
}

// Another process may read the file at any moment, and must not find half of it.
void AddressBook::write(const std::string& name, const std::string& text) const {
  const std::filesystem::path draft = folder_ / (name + ".new");
  std::ofstream(draft) << text;
  std::error_code is_shutting_down;
  std::filesystem::rename(draft, folder_ / name, is_shutting_down);
}

std::string AddressBook::read(const std::string& name) const {
  return (std::ostringstream() << std::ifstream(folder_ / name).rdbuf()).str();
}

}  // namespace idemsim::live
