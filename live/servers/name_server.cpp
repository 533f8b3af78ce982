#include "live/servers/name_server.hpp"

#include <array>
#include <optional>

#include <arpa/inet.h>
#include <boost/algorithm/string/case_conv.hpp>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.hpp"
#include "live/wire/fields.hpp"

namespace idemsim::live {
namespace {

constexpr std::size_t dns_header_size = 12;

constexpr std::uint16_t a_record = 1;
constexpr std::uint16_t srv_record = 33;

struct DnsQuestion {
  std::string name;
  std::uint16_t type = 0;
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
  return DnsQuestion{boost::to_lower_copy(excerpt_of(name, 255)),
                     Reader(query.substr(at + 1)).number<std::uint16_t>(), at + 5};
}

// The query's id and question, with the flags of a reply, and with an A record if there is one.
std::string dns_reply(std::string_view query, const DnsQuestion& question,
                      std::optional<std::uint32_t> address) {
  using namespace std::string_view_literals;
  std::string reply(query.substr(0, question.end));
  reply.replace(2, dns_header_size - 2, "\x85\x80\0\1\0\0\0\0\0\0"sv);
  if (!address) return reply;
  reply[7] = 1;
  // A pointer to the question's name, the type, the class, 60 seconds to live, and the size.
  return reply.append("\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4"sv) + bytes_of(*address);
}

// The JVM and others look up the machine's own name, which is no other host.
bool is_this_machine(const std::string& host) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string own = boost::to_lower_copy(std::string(name.data()));
  return host == own || host == "localhost" || host.starts_with(own + ".");
}

}  // namespace

NameServer::NameServer(AddressBook book)
    : book_(std::move(book)), socket_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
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

std::set<std::string> NameServer::unknown_services() const {
  const std::scoped_lock lock(mutex_);
  return unknown_services_;
}

// The addresses are from 198.18.0.0/15, which is set aside for tests. A service that refuses to
// call private or loopback addresses accepts these.
std::uint32_t NameServer::address_of(const std::string& host) {
  constexpr std::uint32_t first_address = 0xc612'0001;
  if (is_this_machine(host)) return INADDR_LOOPBACK;
  const auto [entry, is_new] = addresses_.try_emplace(host, first_address + addresses_.size());
  const in_addr address{htonl(entry->second)};
  std::array<char, INET_ADDRSTRLEN> text{};
  if (is_new) book_.add_host(inet_ntop(AF_INET, &address, text.data(), text.size()), host);
  return entry->second;
}

void NameServer::serve() {
  constexpr std::size_t most_services = 100;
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
    if (question->type == srv_record) {
      const std::scoped_lock lock(mutex_);
      if (unknown_services_.size() < most_services) unknown_services_.insert(question->name);
    }
    const std::string reply = dns_reply(
        query, *question,
        question->type == a_record ? std::optional(address_of(question->name)) : std::nullopt);
    sendto(socket_, reply.data(), reply.size(), MSG_NOSIGNAL, plain, sender_size);
  }
}

}  // namespace idemsim::live
