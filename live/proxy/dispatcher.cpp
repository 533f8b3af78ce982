#include "live/proxy/dispatcher.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

std::uint16_t port_in(std::string_view address) {
  std::uint16_t port = 0;
  address.remove_prefix(address.rfind(':') + 1);
  std::from_chars(address.data(), address.data() + address.size(), port);
  return port;
}

// The service's own database comes before another that has the same protocol.
template <class Fits>
const ServerKind* first_kind_that(Fits fits, const ServiceFile& service) {
  for (const ServerKind* kind : kinds_for(service)) {
    if (fits(*kind)) return kind;
  }
  const auto other = std::ranges::find_if(server_kinds(), fits);
  return other == server_kinds().end() ? nullptr : &*other;
}

// The bytes are empty if the client has stayed silent.
const ServerKind* kind_spoken_in(const std::string& bytes, const ServerKind* usual,
                                 const ServiceFile& service) {
  if (bytes.empty() || is_a_tls_handshake(bytes)) return usual;
  return first_kind_that(
      [&bytes](const ServerKind& kind) {
        return kind.is_spoken_in != nullptr && kind.is_spoken_in(bytes);
      },
      service);
}

std::string_view server_that_idemsim_lacks(std::uint16_t port) {
  constexpr auto servers =
      std::to_array<std::pair<std::uint16_t, std::string_view>>({{389, "LDAP"},
                                                                 {636, "LDAP"},
                                                                 {1414, "IBM MQ"},
                                                                 {1433, "SQL Server"},
                                                                 {1521, "Oracle"},
                                                                 {1883, "MQTT"},
                                                                 {2181, "ZooKeeper"},
                                                                 {4222, "NATS"},
                                                                 {5671, "AMQP"},
                                                                 {5672, "AMQP"},
                                                                 {9042, "Cassandra"},
                                                                 {11211, "Memcached"},
                                                                 {61616, "ActiveMQ"}});
  const auto found = std::ranges::find(servers, port, [](const auto& each) { return each.first; });
  return found == servers.end() ? "" : found->second;
}

// A clause. `kind` is null, or is a database that the service file does not name.
std::string why_nothing_answers(const ServerKind* kind, std::uint16_t port,
                                std::string_view bytes) {
  if (kind != nullptr) {
    return fmt::format(
        R"(it is {}, which idemsim runs only if the service file has "database": "{}")", kind->name,
        boost::to_lower_copy(std::string(kind->name)));
  }
  if (const std::string_view server = server_that_idemsim_lacks(port); !server.empty())
    return fmt::format("that is the port of {}, which idemsim lacks", server);
  if (bytes.starts_with("PRI *"))
    return "the service speaks HTTP/2 or gRPC there, which idemsim lacks";
  if (bytes.empty())
    return R"(the service waits for the server to speak first, so "addresses" must say what that is)";
  return "idemsim does not know the protocol that begins with " + excerpt_of(bytes, 24);
}

}  // namespace

Dispatcher::Instance::Instance(Dispatcher& dispatcher, std::string own_name,
                               std::vector<Proxy*> own_proxies)
    : name(std::move(own_name)),
      proxies(std::move(own_proxies)),
      listener(dispatcher.io_, [this, &dispatcher](Socket socket) {
        spawn(dispatcher.io_, dispatcher.dispatch(*this, std::move(socket)));
      }) {}

Proxy* Dispatcher::Instance::proxy_for(const ServerKind* kind) const {
  const auto found =
      std::ranges::find(proxies, kind, [](const Proxy* each) { return &each->kind(); });
  return found == proxies.end() ? nullptr : *found;
}

void Dispatcher::add_instance(const std::string& name, std::vector<Proxy*> proxies) {
  write_forwards(instances_.emplace_back(*this, name, std::move(proxies)));
}

void Dispatcher::write_forwards(const Instance& instance) const {
  const ServiceFile& service = observer_.service;
  std::vector<AddressBook::Forward> forwards;
  const auto add = [&forwards](const std::string& pattern, const Proxy* to) {
    forwards.push_back({pattern, to == nullptr ? std::uint16_t{0} : to->port()});
  };
  for (const Proxy* proxy : instance.proxies)
    add(fmt::format("localhost:{}", proxy->port()), proxy);
  for (const harness::Value& address : service.addresses) {
    const auto is_named = [&address](const ServerKind& kind) { return kind.key == address.text; };
    add(address.key, instance.proxy_for(first_kind_that(is_named, service)));
  }
  for (const std::string& pattern : service.ignore_unreachable) add(pattern, nullptr);
  for (const auto& [address, kind] : known_addresses_) add(address, instance.proxy_for(kind));
  forwards.push_back({"*", instance.listener.port.number()});
  book_.set_forwards(instance.name, forwards);
}

// A script that waits for a port to open closes its connection at once, and tells nothing. A client
// that waits for a greeting closes it at its timeout.
Awaitable<> Dispatcher::dispatch(const Instance& instance, Socket socket) {
  constexpr std::size_t enough_to_tell = 16;
  const auto held = context_.hold_the_clock();
  const std::string address = book_.address_dialled_from(port_of_peer(socket));
  const std::uint16_t port = port_in(address);
  const ServerKind* usual = first_kind_that(
      [port](const ServerKind& kind) { return std::ranges::count(kind.ports, port) > 0; },
      observer_.service);

  std::string bytes;
  const bool is_told_by_the_port =
      usual != nullptr ? usual->is_spoken_in == nullptr : !server_that_idemsim_lacks(port).empty();
  Duration waited{};
  for (Duration longest = is_told_by_the_port ? 0s : 10s;
       waited < longest && bytes.size() < enough_to_tell;) {
    co_await sleep(2ms);
    bytes = peek(socket);
    if (bytes.empty() && peer_has_closed(socket)) {
      if (waited < 500ms || usual != nullptr) co_return;
      break;
    }
    if (instance.proxies.front()->is_caller_running()) waited += 2ms;
    if (!bytes.empty()) longest = std::min(longest, waited + 100ms);
  }

  // On a port that tells nothing, the protocol shows only after the handshake.
  auto client = std::make_unique<ClientStream>(std::move(socket));
  std::string received;
  if (is_a_tls_handshake(bytes) && usual == nullptr && context_.authority() != nullptr) {
    bool is_open = co_await client->accept_tls(*context_.authority(), address, "");
    if (is_open) is_open = co_await client->read_more(received);
    if (!is_open && instance.proxies.front()->is_caller_running())
      observer_.has_trusted.try_emplace(address, false);
    if (!is_open) co_return;
    bytes = received;
  }

  const ServerKind* kind = kind_spoken_in(bytes, usual, observer_.service);
  if (!address.empty() && (kind != nullptr || !bytes.empty() || is_told_by_the_port)) {
    known_addresses_.emplace(address, kind);
    for (const Instance& each : instances_) write_forwards(each);
  }
  if (Proxy* proxy = instance.proxy_for(kind)) co_return proxy->serve(std::move(client), received);
  if (kind != nullptr) observer_.other_database = kind->name;
  if (kind == nullptr && bytes.empty() && !is_told_by_the_port) observer_.silent_address = address;
  observer_.on_unanswered(address, why_nothing_answers(kind, port, bytes));
  reset(client->socket);
}

}  // namespace idemsim::live
