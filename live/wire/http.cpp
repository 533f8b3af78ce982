#include "live/wire/http.hpp"

#include <sstream>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/input_error.hpp"
#include "harness/spec/names.hpp"
#include "live/executor/contract.hpp"
#include "live/wire/protocol.hpp"

namespace idemsim::live {
namespace {

namespace http = boost::beast::http;

// Returns the size of the first message, or zero if that message is incomplete.
template <class Parser>
std::size_t parse(Parser& parser, std::string_view bytes) {
  parser.eager(true);
  boost::beast::error_code error;
  const std::size_t size =
      bytes.empty() ? 0 : parser.put(boost::asio::buffer(bytes.data(), bytes.size()), error);
  if (error && error != http::error::need_more)
    throw InputError("the consumer sent the gateway a request that is not plain HTTP: " +
                     error.message());
  return parser.is_done() ? size : 0;
}

unsigned status_of(ErrorKind error) {
  if (error == ErrorKind::conflict) return 409;
  if (error == ErrorKind::declined) return 402;
  return error == ErrorKind::key_mismatch || error == ErrorKind::invalid_request ? 400 : 503;
}

std::string body_for(ErrorKind error) {
  return R"({"error":")" + std::string(harness::name_of(error)) + "\"}";
}

class GatewayProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override {
    return read_http_request(bytes).value_or(HttpRequest()).size;
  }
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    http::response_parser<http::string_body> parser;
    return parse(parser, bytes);
  }

  void parse_request(Exchange& exchange) override {
    const HttpRequest request = *read_http_request(exchange.request);
    const auto order = payment_in(request.body, observer.world.scenario.workload);
    if (!request.is_a_charge || !order) return;
    exchange.operation = Operation::charge;
    exchange.orders = {*order};
    exchange.key = request.idempotency_key;
  }

  std::string substitute_request(const Exchange& /*exchange*/) override {
    return "GET / HTTP/1.1\r\n\r\n";
  }
  std::string error_reply(const Exchange& exchange, std::string_view /*reply*/) override {
    return http_answer(ErrorKind{*exchange.error});
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    for (std::size_t kind = 0; kind < harness::names<ErrorKind>.size(); ++kind) {
      const auto error = static_cast<ErrorKind>(kind);
      if (reply.ends_with(body_for(error))) return report(exchange, error);
    }
    report(exchange, event::CallEnded::Found::done);
  }
};

}  // namespace

std::optional<HttpRequest> read_http_request(std::string_view bytes) {
  http::request_parser<http::string_body> parser;
  const std::size_t size = parse(parser, bytes);
  if (size == 0) return std::nullopt;
  const auto& request = parser.get();
  return HttpRequest{size, request.method() == http::verb::post && request.target() == "/charges",
                     std::string(request["Idempotency-Key"]), request.body()};
}

std::string http_answer(std::optional<ErrorKind> error) {
  http::response<http::string_body> response;
  response.result(error ? status_of(*error) : 200);
  response.set(http::field::content_type, "application/json");
  response.body() = error ? body_for(*error) : R"({"status":"charged"})";
  response.prepare_payload();
  std::ostringstream bytes;
  bytes << response;
  return bytes.str();
}

std::unique_ptr<Protocol> gateway_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<GatewayProtocol>(observer, host);
}

}  // namespace idemsim::live
