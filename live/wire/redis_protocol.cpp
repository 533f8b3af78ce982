// Redis's protocols RESP 2 and RESP 3, without subscriptions.
#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>

#include "live/wire/protocol.hpp"

namespace idemsim::live {
namespace {

using Found = event::CallEnded::Found;

// Returns the size of the first value, or zero if it is incomplete. Adds its bulk strings to
// `words`.
std::size_t scan(std::string_view bytes, std::vector<std::string>* words = nullptr) {
  std::size_t at = 0;
  for (std::int64_t left = 1; left > 0; --left) {
    const std::size_t end = bytes.find("\r\n", at);
    if (end == bytes.npos) return 0;
    const char type = bytes[at];
    std::int32_t count = 0;
    if (end > at) std::from_chars(bytes.data() + at + 1, bytes.data() + end, count);
    at = end + 2;
    if (count < 0) continue;
    if (type == '*' || type == '~' || type == '>') left += count;
    if (type == '%') left += std::int64_t{2} * count;
    if (type != '$' && type != '=' && type != '!') continue;
    if (words != nullptr) words->emplace_back(bytes.substr(at, count));
    at += static_cast<std::size_t>(count) + 2;
    if (at > bytes.size()) return 0;
  }
  return at;
}

std::optional<Operation> operation_of(std::vector<std::string> words) {
  for (std::string& word : words) boost::to_upper(word);
  const std::string& name = words.front();
  if (name == "GET" || name == "EXISTS" || name == "HGET" || name == "SISMEMBER")
    return Operation::redis_get;
  if (name == "SETNX" || name == "HSETNX" || name == "SADD" ||
      (name == "SET" && words.size() > 3 && std::count(words.begin() + 3, words.end(), "NX") > 0))
    return Operation::redis_set_nx;
  if (name == "SET" || name == "SETEX" || name == "PSETEX" || name == "HSET" || name == "INCR")
    return Operation::redis_set;
  if (name == "DEL" || name == "UNLINK") return Operation::redis_del;
  if (name == "EVAL" || name == "EVALSHA") return Operation::redis_eval;
  return std::nullopt;
}

class RedisProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override { return scan(bytes); }
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    return scan(bytes);
  }

  void parse_request(Exchange& exchange) override {
    std::vector<std::string> words;
    scan(exchange.request, &words);
    if (words.size() < 2) return;
    exchange.operation = operation_of(words);
    if (!exchange.operation) return;
    exchange.key = words[exchange.operation == Operation::redis_eval && words.size() > 3 ? 3 : 1];
    const auto named = observer.order_named(host, exchange.key);
    if (!named && exchange.operation == Operation::redis_get) return exchange.operation.reset();
    if (const auto order = named ? named : observer.current_order(host)) exchange.orders = {*order};
  }

  std::string substitute_request(const Exchange& /*exchange*/) override {
    return "*1\r\n$4\r\nPING\r\n";
  }
  std::string error_reply(const Exchange& exchange, std::string_view /*reply*/) override {
    const ErrorKind error{*exchange.error};
    if (error == ErrorKind::read_only)
      return "-READONLY You can't write against a read only replica.\r\n";
    if (error == ErrorKind::out_of_memory)
      return "-OOM command not allowed when used memory > 'maxmemory'.\r\n";
    return "-LOADING Redis is loading the dataset in memory\r\n";
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    if (reply.starts_with("-READONLY")) return report(exchange, ErrorKind::read_only);
    if (reply.starts_with("-OOM")) return report(exchange, ErrorKind::out_of_memory);
    if (reply.starts_with("-LOADING")) return report(exchange, ErrorKind::unavailable);
    if (reply.starts_with('-')) return report(exchange, ErrorKind::invalid_request);
    const bool nothing = reply.starts_with('_') || reply.starts_with("$-1") || reply == ":0\r\n";
    if (exchange.operation == Operation::redis_set_nx)
      return report(exchange, nothing ? Found::existing : Found::done);
    if (nothing) return report(exchange, Found::nothing);
    report(exchange, exchange.operation == Operation::redis_get ? Found::existing : Found::done);
  }
};

}  // namespace

std::unique_ptr<Protocol> redis_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<RedisProtocol>(observer, host);
}

}  // namespace idemsim::live
