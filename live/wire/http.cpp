#include "live/wire/http.hpp"

#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/input_error.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"
#include "live/service/order_ids.hpp"
#include "live/wire/protocol.hpp"
#include "live/wire/stripe.hpp"

namespace idemsim::live {
namespace {

namespace http = boost::beast::http;

// Returns the size of the first message, or zero if that message is incomplete.
template <class Parser>
std::size_t parse(Parser& parser, std::string_view bytes) {
  parser.eager(true);
  parser.header_limit(1U << 20U);
  parser.body_limit(harness::limits::file_bytes);
  boost::beast::error_code error;
  const std::size_t size =
      bytes.empty() ? 0 : parser.put(boost::asio::buffer(bytes.data(), bytes.size()), error);
  if (error && error != http::error::need_more)
    throw InputError("the service sent a request that is not plain HTTP/1.1: " + error.message());
  return parser.is_done() ? size : 0;
}

unsigned status_of(ErrorKind error) {
  if (error == ErrorKind::conflict) return 409;
  if (error == ErrorKind::declined) return 402;
  if (error == ErrorKind::server_error) return 500;
  return error == ErrorKind::key_mismatch || error == ErrorKind::invalid_request ? 400 : 503;
}

// The charge comes first, but the contract's charge yields to a route of the file.
const Effect* effect_of(const ServiceFile& service, const HttpRequest& request) {
  const Effect* found = nullptr;
  for (const Effect& effect : service.effects) {
    const bool fits = effect.kind == Effect::Kind::http &&
                      effect.route.matches(request.method, request.target, request.header("host"));
    if (fits && (found == nullptr || found->from_contract)) found = &effect;
  }
  return found;
}

Clues clues_in(const HttpRequest& request) {
  Clues clues{.numbers = {request.target, request.body}};
  for (const auto& [name, value] : request.headers) {
    if (name != "host" && name != "content-length" && name != "user-agent")
      clues.numbers.push_back(value);
  }
  return clues;
}

std::string with_header(std::string_view request, const std::string& name,
                        const std::string& value) {
  http::request_parser<http::string_body> parser;
  parse(parser, request);
  http::request<http::string_body> changed = parser.release();
  changed.set(name, value);
  return (std::ostringstream() << changed).str();
}

class HttpProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override {
    return read_http_request(bytes).value_or(HttpRequest()).size;
  }
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    http::response_parser<http::string_body> parser;
    return parse(parser, bytes);
  }

  std::string interim_reply(std::string_view incomplete) override {
    http::request_parser<http::string_body> parser;
    parse(parser, incomplete);
    const bool waits = parser.is_header_done() &&
                       boost::iequals(parser.get()[http::field::expect], "100-continue");
    if (!waits || std::exchange(has_asked_for_the_body_, true)) return "";
    return "HTTP/1.1 100 Continue\r\n\r\n";
  }

  // A service that has been given a proxy asks it for a tunnel.
  std::optional<std::string> agreement_to_tls(std::string_view request) override {
    if (!request.starts_with("CONNECT ")) return std::nullopt;
    return "HTTP/1.1 200 OK\r\n\r\n";
  }

  void parse_request(Exchange& exchange) override {
    has_asked_for_the_body_ = false;
    const HttpRequest request = *read_http_request(exchange.request);
    observer.on_http_request(host, exchange.request);
    const HttpMatch match = match_of(observer, host, request);
    const std::string line = request.line();
    const std::string shape = request.shape();
    if (match.effect == nullptr || !match.order) {
      const bool is_unmatched = match.stub == nullptr && !match.is_an_unclear_effect() &&
                                observer.unmatched_requests.size() < 20;
      if (is_unmatched)
        observer.unmatched_requests.insert(
            match.effect != nullptr ? line + " (which names no order)" : without_order_ids(line));
      exchange.add(observer.call_for(host, Operation::http, clues_in(request), line, shape));
      return claim_calls_of_jobs(exchange);
    }
    const std::string& header = match.effect->idempotency_header;
    std::string key = request.header(header);
    if (match.effect->name == observer.trial_change.effect_with_a_key) {
      key = match.effect->name + "-" + observer.world.scenario.workload[*match.order].order_id;
      exchange.request = with_header(exchange.request, header, key);
    }
    const Operation operation = match.effect->is_the_charge() ? Operation::charge : Operation::http;
    exchange.calls.push_back(
        {.operation = operation,
         .orders = {*match.order},
         .text =
             key.empty() ? line : fmt::format("{} with {} {}", line, header, excerpt_of(key, 80)),
         .place = sim::key_of(operation, sim::hash_text(shape)),
         .key = observer.calls.add(Service::gateway, shape),
         .details = {.target = match.effect->name, .idempotency_key = key}});
    observer.calls.require_a_fault(exchange.calls.back().key);
  }

  std::string substitute_request(const Exchange& /*exchange*/) override {
    return "OPTIONS * HTTP/1.1\r\n\r\n";
  }
  std::string error_reply(const Exchange& exchange, std::string_view /*reply*/) override {
    const ErrorKind error{*exchange.error};
    if (error == ErrorKind::server_error)
      observer.on_server_error(host, exchange.request, exchange.was_handled);
    return http_error(
        observer.service, *read_http_request(exchange.request), error,
        placeholders_of(observer.world.scenario.workload[exchange.calls.front().orders.front()]));
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    http::response_parser<http::string_body> parser;
    if (exchange.calls.empty() || parse(parser, reply) == 0) return;
    const auto& response = parser.get();
    const bool failed = response.result_int() >= 400;
    report(exchange.calls.front(), failed,
           fmt::format("{}{}", response.result_int(),
                       failed ? " " + excerpt_of(response.body(), 80) : ""));
  }

 private:
  // Requests that differ only in their order are listed once.
  std::string without_order_ids(const std::string& line) const {
    std::string general;
    for (std::size_t start = 0; start < line.size();) {
      const std::size_t end = std::min(line.find_first_of("/?&=", start), line.size());
      const std::string piece = line.substr(start, end - start);
      general += (observer.finder.find_in(piece).empty() ? piece : "*") + line.substr(end, 1);
      start = end + 1;
    }
    return general;
  }

  bool has_asked_for_the_body_ = false;
};

}  // namespace

std::string HttpRequest::header(const std::string& name) const {
  const auto found = headers.find(boost::to_lower_copy(name));
  return found == headers.end() ? "" : found->second;
}

std::string HttpRequest::line() const {
  const std::string host = header("host");
  return excerpt_of(method + " " + (host.starts_with("127.0.0.1:") ? "" : host) + target, 160);
}

std::string HttpRequest::shape() const {
  const std::string whole = line();
  return without_ids(whole.substr(0, whole.find('?')));
}

std::optional<HttpRequest> read_http_request(std::string_view bytes) {
  http::request_parser<http::string_body> parser;
  const std::size_t size = parse(parser, bytes);
  if (size == 0) return std::nullopt;
  const auto& parsed = parser.get();
  HttpRequest request{.size = size,
                      .method = std::string(parsed.method_string()),
                      .target = std::string(parsed.target()),
                      .body = parsed.body()};
  if (request.target.starts_with("http://")) {
    const std::size_t path = request.target.find('/', std::string_view("http://").size());
    request.target = path == std::string::npos ? "/" : request.target.substr(path);
  }
  for (const auto& field : parsed)
    request.headers[boost::to_lower_copy(std::string(field.name_string()))] =
        std::string(field.value());
  return request;
}

HttpMatch match_of(TrafficObserver& observer, sim::HostId host, const HttpRequest& request) {
  const ServiceFile& service = observer.service;
  HttpMatch match{effect_of(service, request)};
  if (match.effect != nullptr && match.effect->from_contract) {
    match.order = payment_in(request.body, observer.finder);
    return match;
  }
  const auto stub = std::ranges::find_if(service.stubs, [&request](const Stub& each) {
    return each.route.matches(request.method, request.target, request.header("host"));
  });
  if (match.effect == nullptr && stub != service.stubs.end()) match.stub = &*stub;
  const std::vector<PaymentId> named = observer.orders_named(host, clues_in(request));
  match.orders_named = named.size();
  if (match.effect == nullptr) {
    match.order = named.empty() ? observer.last_order_of(host) : named.front();
  } else if (named.size() == 1) {
    match.order = named.front();
  }
  return match;
}

std::optional<PaymentId> payment_in(std::string_view json, const OrderFinder& finder) {
  const auto object = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (!object.contains("payment_id") || !object.at("payment_id").is_string()) return std::nullopt;
  return finder.with_payment_id(object.at("payment_id").get<std::string>());
}

std::string http_response(const HttpRequest& request, unsigned status, std::string body,
                          const HttpHeaders& headers) {
  http::response<http::string_body> response;
  response.result(status);
  response.set(http::field::content_type, "application/json");
  for (const auto& [name, value] : headers) response.set(name, value);
  if (request.method != "HEAD" && status != 204) response.body() = std::move(body);
  response.prepare_payload();
  std::ostringstream bytes;
  bytes << response;
  return bytes.str();
}

// The gateway follows Stripe, so by default the body is Stripe's error object. Stripe tells its
// SDKs not to retry a 500, since the key would only bring the same answer.
std::string http_error(const ServiceFile& service, const HttpRequest& request, ErrorKind error,
                       const Placeholders& order) {
  const Effect* effect = effect_of(service, request);
  std::string body = stripe_error(error);
  HttpHeaders headers;
  if (!service.is_a_file() || (effect != nullptr && effect->from_contract)) {
    body = fmt::format(R"({{"error":"{}"}})", harness::name_of(error));
  } else if (effect != nullptr) {
    const auto& own = error == ErrorKind::declined ? effect->declined_reply : effect->error_reply;
    if (own) body = rendered(*own, order);
    if (effect->is_like_stripe && error == ErrorKind::server_error)
      headers["Stripe-Should-Retry"] = "false";
  }
  return http_response(request, status_of(error), body, headers);
}

std::string http_not_found(const HttpRequest& request) {
  return http_response(
      request, 404,
      R"({"error":{"type":"invalid_request_error","message":"no effect or stub matches"}})");
}

std::unique_ptr<Protocol> http_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<HttpProtocol>(observer, host);
}

}  // namespace idemsim::live
