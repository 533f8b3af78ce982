#include "live/servers/name_server.hpp"

#include <array>
#include <optional>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

namespace idemsim::live {
namespace {

constexpr std::size_t dns_header_size = 12;

struct DnsQuestion {
  std::string name;
  /// It asks for an A, AAAA or SRV record, and is no reverse lookup.
  bool seeks_a_host = false;
  /// The size of the query up to the end of the question.
  std::size_t end = 0;
};

// After the header come the name's labels, each after its length; a zero; the type; and the class.
std::optional<DnsQuestion> question_in(std::string_view query) {
  std::string name;
  std::size_t at = dns_header_size;
  while (at < query.size() && query[at] != 0) {
    const std::size_t length = static_cast<unsigned char>(query[at]);
    name.append(name.empty() ? "" : ".").append(query.substr(at + 1, length));
    at += 1 + length;
  }
  if (at + 5 > query.size()) return std::nullopt;
  const char type = query[at + 1] == 0 ? query[at + 2] : '\0';
  return DnsQuestion{name, type == 1 || type == 28 || type == 33, at + 5};
}

// The query's id and question, with the flags of a reply that says NXDOMAIN, and no records.
std::string no_such_name(std::string_view query, const DnsQuestion& question) {
  std::string reply(query.substr(0, question.end));
  reply.replace(2, dns_header_size - 2, "\x85\x83\0\1\0\0\0\0\0\0", dns_header_size - 2);
  return reply;
}

}  // namespace

NameServer::NameServer() : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{AF_INET, htons(53), {htonl(INADDR_LOOPBACK)}};
  if (socket_ >= 0 &&
      bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    thread_ = std::thread(&NameServer::serve, this);
}

NameServer::~NameServer() {
  // This wakes the thread, whose read then has no sender.
  shutdown(socket_, SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
  close(socket_);
}

std::set<std::string> NameServer::hosts() const {
  const std::scoped_lock lock(mutex_);
  return hosts_;
}

void NameServer::serve() {
  constexpr std::size_t most_hosts = 100;
  std::array<char, 1500> bytes{};
  for (;;) {
    sockaddr_in sender{};
    socklen_t sender_size = sizeof sender;
    auto* plain = reinterpret_cast<sockaddr*>(&sender);
    const ssize_t size = recvfrom(socket_, bytes.data(), bytes.size(), 0, plain, &sender_size);
    if (size < 0 && errno == EINTR) continue;
    if (size < 0 || sender.sin_family != AF_INET) return;
    const std::string_view query(bytes.data(), static_cast<std::size_t>(size));
    const std::optional<DnsQuestion> question = question_in(query);
    if (!question) continue;
    if (question->seeks_a_host) {
      const std::scoped_lock lock(mutex_);
      if (hosts_.size() < most_hosts) hosts_.insert(question->name);
    }
    const std::string reply = no_such_name(query, *question);
    sendto(socket_, reply.data(), reply.size(), MSG_NOSIGNAL, plain, sender_size);
  }
}

}  // namespace idemsim::live
