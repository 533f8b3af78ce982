#include "live/servers/address_book.hpp"

#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fnmatch.h>

namespace idemsim::live {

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

void AddressBook::add_connection(std::uint16_t from_port, const std::string& address) const {
  write(fmt::format("from-{}", from_port), address);
}

std::string AddressBook::address_dialled_from(std::uint16_t port) const {
  return read(fmt::format("from-{}", port));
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
