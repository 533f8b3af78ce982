// Redis's protocols RESP 2 and RESP 3.
#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "live/wire/protocol.hpp"

namespace idemsim::live {
namespace {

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
    // Attributes are a map that comes before the value itself.
    if (type == '|') left += std::int64_t{2} * count + 1;
    if (type != '$' && type != '=' && type != '!') continue;
    if (words != nullptr) words->emplace_back(bytes.substr(at, count));
    at += static_cast<std::size_t>(count) + 2;
    if (at > bytes.size()) return 0;
  }
  return at;
}

bool is_listed(const std::string& name, std::string_view names) {
  return fmt::format(" {} ", names).find(" " + name + " ") != std::string::npos;
}

std::optional<Exemption> exemption_of_command(const std::string& name) {
  if (is_listed(name, "ECHO INFO PING")) return Exemption::health_check;
  if (is_listed(name, "DISCARD EXEC MULTI UNWATCH WATCH")) return Exemption::transaction_set_up;
  if (name.ends_with("SUBSCRIBE") ||
      is_listed(name,
                "AUTH CLIENT CLUSTER COMMAND CONFIG FUNCTION HELLO QUIT READONLY RESET SCRIPT "
                "SELECT"))
    return Exemption::connection_set_up;
  return std::nullopt;
}

// What a reply has found. Nil, an empty list, the number 0 and an error are nothing.
std::optional<Clues> found_in_reply(std::string_view reply) {
  if (reply.starts_with('-') ||
      is_listed(std::string(reply.substr(0, reply.find("\r\n"))), "_ $-1 *-1 *0 ~0 %0 :0 #f"))
    return std::nullopt;
  Clues clues;
  scan(reply, &clues.texts);
  return clues;
}

// docs/internals/real-servers.md lists the commands that a script counts. With a service
// file, every command that has no exemption counts.
std::optional<Operation> operation_of(const std::string& name, std::vector<std::string> words,
                                      bool counts_every_command) {
  for (std::string& word : words) boost::to_upper(word);
  const bool has_nx = words.size() > 3 && std::count(words.begin() + 3, words.end(), "NX") > 0;
  if (is_listed(name, "GET EXISTS HGET SISMEMBER")) return Operation::redis_get;
  if (is_listed(name, "SETNX HSETNX SADD") || (name == "SET" && has_nx))
    return Operation::redis_set_nx;
  if (is_listed(name, "SET SETEX PSETEX HSET INCR")) return Operation::redis_set;
  if (is_listed(name, "DEL UNLINK")) return Operation::redis_del;
  if (is_listed(name, "EVAL EVALSHA")) return Operation::redis_eval;
  if (!counts_every_command) return std::nullopt;
  if (is_listed(name, "EVAL_RO EVALSHA_RO FCALL FCALL_RO")) return Operation::redis_eval;
  if (is_listed(name, "GETDEL HDEL SREM ZREM")) return Operation::redis_del;
  const bool reads = is_listed(name,
                               "GETBIT HEXISTS HGETALL HMGET KEYS LLEN LRANGE MGET PTTL SCAN SCARD "
                               "SMEMBERS SMISMEMBER TTL TYPE ZCARD ZRANGE ZRANK ZSCORE "
                               "DBSIZE TIME XLEN XRANGE XREAD ZRANGEBYSCORE");
  return reads ? Operation::redis_get : Operation::redis_set;
}

// Redis has no password here. It then accepts any for its default user, if that is named.
std::string as_the_default_user(std::vector<std::string> words) {
  const auto auth = std::ranges::find_if(
      words, [](const std::string& word) { return boost::iequals(word, "AUTH"); });
  if (auth == words.begin()) {
    words = {"AUTH", "default", "any"};
  } else if (words.end() - auth > 1) {
    auth[1] = "default";
  }
  std::string request = fmt::format("*{}\r\n", words.size());
  for (const std::string& word : words) request += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return request;
}

// A reply as redis-cli would show it.
std::string reply_text(std::string_view reply) {
  const std::string_view line = reply.substr(0, reply.find("\r\n"));
  if (line.empty() || line == "_" || line == "$-1" || line == "*-1") return "(nil)";
  std::vector<std::string> words;
  if (line.starts_with('$') && scan(reply, &words) > 0 && !words.empty())
    return "\"" + excerpt_of(words.front(), 60) + "\"";
  const bool is_a_list = line.find_first_of("*~%") == 0;
  return excerpt_of(line.substr(1), 100) + (is_a_list ? " items" : "");
}

class RedisProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override { return scan(bytes); }
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    return scan(bytes);
  }

  // RESP 2 has no pushes. There a connection that has subscribed gets its messages as arrays.
  bool is_a_push(std::string_view reply) const override {
    if (reply.starts_with('>')) return true;
    std::vector<std::string> words;
    if (has_subscribed_ && reply.starts_with('*')) scan(reply, &words);
    return !words.empty() && (is_about_subscriptions(boost::to_upper_copy(words.front())) ||
                              is_listed(words.front(), "message pmessage smessage"));
  }

  void parse_request(Exchange& exchange) override {
    std::vector<std::string> words;
    scan(exchange.request, &words);
    if (words.empty()) {
      return observer.calls.require_a_fault(
          observer.calls.add(Service::redis, "(an inline command, which idemsim does not read)"));
    }
    const std::string name = boost::to_upper_copy(words.front());
    if (is_listed(name, "CLUSTER SENTINEL")) {
      observer.hints.insert(
          "The service has sent " + name +
          " to Redis, and idemsim runs a single server. Set its client to that mode.");
    }
    if (is_listed(name, "AUTH HELLO")) exchange.request = as_the_default_user(words);
    const std::optional<Exemption> exemption = exemption_of_command(name);
    if (exemption) observer.exempt(Service::redis, name, *exemption);
    std::optional<Call> call = exemption ? std::nullopt : call_for(name, words);
    if (is_about_subscriptions(name)) {
      has_subscribed_ = true;
      exchange.has_reply = false;
    } else if (name == "MULTI") {
      transaction_.emplace(Transaction{});
    } else if (transaction_ && is_listed(name, "EXEC DISCARD RESET")) {
      if (name != "EXEC") transaction_->calls.clear();
      for (Call& queued : transaction_->calls) exchange.add(std::move(queued));
      transaction_.reset();
    } else if (transaction_) {
      // A queued command does nothing until the EXEC, so that is where it counts.
      const std::size_t part = transaction_->commands++;
      if (!call) return;
      call->part = part;
      call->text += ", in MULTI";
      transaction_->calls.push_back(std::move(*call));
    } else if (call) {
      exchange.add(std::move(*call));
    }
  }

  std::string substitute_request(const Exchange& exchange) override {
    return is_exec(exchange) ? "*1\r\n$7\r\nDISCARD\r\n" : "*1\r\n$4\r\nPING\r\n";
  }
  std::string error_reply(const Exchange& exchange, std::string_view /*reply*/) override {
    const ErrorKind error{*exchange.error};
    if (error == ErrorKind::read_only)
      return "-READONLY You can't write against a read only replica.\r\n";
    if (error == ErrorKind::out_of_memory)
      return "-OOM command not allowed when used memory > 'maxmemory'.\r\n";
    return "-LOADING Redis is loading the dataset in memory\r\n";
  }

  // The script has not run. The client now sends its text, and both requests count as one call.
  void on_reply_from_server(Exchange& exchange, std::string_view reply) override {
    claim_calls_of_jobs(exchange, [&](const Call& call) {
      return found_in_reply(reply_to(call, exchange, reply));
    });
    if (!reply.starts_with("-NOSCRIPT") || exchange.calls.empty()) return;
    exchange.calls.clear();
    observer.lacking_a_script.insert(host);
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    const bool was_aborted = !exchange.calls.empty() && is_exec(exchange) &&
                             !has_a_reply_each(exchange, reply) && !reply.starts_with('-');
    for (const Call& call : exchange.calls) {
      const std::string_view own = reply_to(call, exchange, reply);
      report(call, was_aborted || own.starts_with('-'),
             was_aborted ? "not run, because a watched key had changed" : reply_text(own));
    }
  }

 private:
  struct Transaction {
    std::vector<Call> calls;
    std::size_t commands = 0;
  };

  static bool is_about_subscriptions(const std::string& name) {
    return name.ends_with("SUBSCRIBE");
  }
  static bool is_exec(const Exchange& exchange) {
    std::vector<std::string> words;
    scan(exchange.request, &words);
    return !words.empty() && boost::to_upper_copy(words.front()) == "EXEC";
  }
  static bool has_a_reply_each(const Exchange& exchange, std::string_view reply) {
    return is_exec(exchange) && reply.starts_with('*') && reply != "*-1\r\n";
  }
  static std::string_view reply_to(const Call& call, const Exchange& exchange,
                                   std::string_view reply) {
    if (!has_a_reply_each(exchange, reply)) return reply;
    reply.remove_prefix(reply.find("\r\n") + 2);
    for (std::size_t part = 0; part < call.part; ++part) reply.remove_prefix(scan(reply));
    return reply.substr(0, scan(reply));
  }

  std::optional<Call> call_for(const std::string& name, const std::vector<std::string>& words) {
    const auto operation = operation_of(name, words, observer.service.is_a_file());
    if (!operation) return std::nullopt;
    if (words.size() < 2) return observer.call_for(host, *operation, {}, "Redis " + name, name);
    // A script's text or hash and its number of keys come before its first key.
    const bool is_a_script = operation == Operation::redis_eval;
    const std::size_t key = is_a_script ? std::min<std::size_t>(3, words.size() - 1) : 1;
    const bool has_members =
        is_a_script || name.starts_with('H') || name == "SADD" || name == "SISMEMBER";

    Clues clues{.texts = {words[key]}};
    std::string text = "Redis " + (is_a_script ? name + " (a script)" : name);
    for (std::size_t place = key; place < words.size(); ++place) {
      text += " " + excerpt_of(words[place], 80);
      // The value 1 of SET flag 1 must not be taken for order 1.
      if (place > key && (has_members || words[place].size() > 5))
        clues.numbers.push_back(words[place]);
    }
    Call call = observer.call_for(
        host, *operation, clues, excerpt_of(text, 200),
        (is_a_script ? "EVAL" : name) + " " + excerpt_of(without_ids(words[key]), 200));
    call.details.target = words[key];
    if (is_a_script && !call.orders.empty())
      call.is_a_second_try = observer.lacking_a_script.erase(host) > 0;
    return call;
  }

  std::optional<Transaction> transaction_;
  bool has_subscribed_ = false;
};

}  // namespace

std::unique_ptr<Protocol> redis_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<RedisProtocol>(observer, host);
}

}  // namespace idemsim::live
