// Whatever a client and a server send, a proxy either follows it or refuses it with a message.
#include <array>
#include <cstdint>

#include "base/require.hpp"
#include "harness/engine/faults/trigger_matcher.hpp"
#include "live/service/order_ids.hpp"
#include "live/wire/bson.hpp"
#include "live/wire/fields.hpp"
#include "live/wire/mysql_messages.hpp"
#include "live/wire/protocol.hpp"
#include "strategies/catalogue/catalogue.hpp"

namespace {

using namespace idemsim;

// The fuzzer's bytes, as a series of choices and texts.
struct Input {
  std::string_view rest;

  std::string take(std::size_t size) {
    std::string text(rest.substr(0, size));
    rest.remove_prefix(text.size());
    return text;
  }
  std::size_t below(std::size_t count) { return static_cast<unsigned char>(take(1)[0]) % count; }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }
};

enum class Wire : std::uint8_t { kafka, redis, postgres, http, mysql, mongodb, smtp };
constexpr std::array protocols{live::kafka_protocol, live::redis_protocol, live::postgres_protocol,
                               live::http_protocol,  live::mysql_protocol, live::mongodb_protocol,
                               live::smtp_protocol};

// Random bytes seldom begin with their own length, so most messages are given a correct frame.
std::string message_for(Wire wire, bool is_a_request, Input& input) {
  const bool is_framed = input.below(8) > 0;
  std::string body = input.take(input.below(256));
  if (!is_framed) return body;
  if (wire == Wire::kafka) {
    if (is_a_request) {
      const auto api = input.one_of<std::int16_t>({0, 1, 3, 8, 11, 12, 13, 14, 26, 28, 68});
      const auto version = static_cast<std::int16_t>(input.below(19));
      body.insert(0, live::bytes_of(api) + live::bytes_of(version) + std::string(6, '\0'));
    }
    return live::bytes_of(static_cast<std::int32_t>(body.size())) + body;
  }
  if (wire == Wire::postgres) {
    const std::string end =
        is_a_request ? std::string("S\0\0\0\4", 5) : std::string("Z\0\0\0\5I", 6);
    return input.one_of({'Q', 'P', 'B', 'E', 'C'}) +
           live::bytes_of(static_cast<std::int32_t>(body.size() + 5)) + body + '\0' + end;
  }
  if (wire == Wire::mysql) {
    const char first = is_a_request ? input.one_of({'\3', '\x11', '\x16', '\x17', '\x18'})
                                    : input.one_of({'\0', '\1', '\xfe', '\xff'});
    std::string packets = live::mysql_packet(0, first + body);
    while (!is_a_request && input.below(2) == 1)
      packets += live::mysql_packet(0, input.take(input.below(32)));
    return packets;
  }
  if (wire == Wire::mongodb) {
    const std::string first =
        live::Bson::from_json(input.one_of({R"({"insert": "a", "txnNumber": 1})",
                                            R"({"commitTransaction": 1, "autocommit": false})",
                                            R"({"find": "a", "$db": "b"})", R"({"setName": "a"})"}))
            .bytes();
    const std::string fields = first.substr(4, first.size() - 5) + body + '\0';
    const std::string rest =
        std::string(8, '\0') + live::little_endian_bytes_of(2013) + std::string(5, '\0') +
        live::little_endian_bytes_of(static_cast<std::uint32_t>(fields.size() + 4)) + fields +
        input.take(input.below(2) * 32);
    return live::little_endian_bytes_of(static_cast<std::uint32_t>(rest.size() + 4)) + rest;
  }
  if (wire == Wire::smtp) return is_a_request ? "DATA\r\n" + body + "\r\n.\r\n" : body + "\r\n";
  if (wire == Wire::http) {
    return (is_a_request ? "POST /charges HTTP/1.1" : "HTTP/1.1 400 Bad Request") +
           ("\r\nContent-Length: " + std::to_string(body.size())) + "\r\n\r\n" + body;
  }
  if (!is_a_request) return body + "\r\n";
  const std::string name = input.one_of({"SET", "GET", "EVALSHA", "MULTI", "EXEC", "SUBSCRIBE"});
  const auto bulk = [](const std::string& word) {
    return "$" + std::to_string(word.size()) + "\r\n" + word + "\r\n";
  };
  return body.empty() ? "*1\r\n" + bulk(name) : "*2\r\n" + bulk(name) + bulk(body);
}

// Does what a proxy does with one request and its reply.
void follow(live::Protocol& protocol, Wire wire, Input& input) {
  const std::string sent = message_for(wire, true, input);
  const std::size_t request_size = protocol.request_size(sent);
  require(request_size <= sent.size(), "a request lies within the bytes that were read");
  if (request_size == 0 || protocol.agreement_to_tls(sent.substr(0, request_size))) return;
  live::Exchange exchange{sent.substr(0, request_size)};
  protocol.parse_request(exchange);
  for (const live::Call& call : exchange.calls)
    require(call.operation < Operation::dead_letter || !call.orders.empty(),
            "a call has its order");

  std::string reply = message_for(wire, false, input);
  const std::size_t reply_size = protocol.reply_size(reply, &exchange);
  require(reply_size <= reply.size(), "a reply lies within the bytes that were read");
  reply.resize(reply_size);
  if (reply.empty() || protocol.is_a_push(reply)) return;
  protocol.adapt_reply(exchange, reply);
  if (!exchange.calls.empty() && input.below(2) == 1) {
    exchange.error = 1;
    const std::string substitute = protocol.substitute_request(exchange);
    require(protocol.request_size(substitute) == substitute.size(), "a substitute is one request");
    reply = protocol.error_reply(exchange, reply);
  } else {
    protocol.on_reply_from_server(exchange, reply);
  }
  protocol.on_reply_to_client(exchange, reply);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Input input{{reinterpret_cast<const char*>(data), size}};
  harness::Scenario scenario{.strategy = {.program = strategies::find("none")->program({})},
                             .workload = {.listed = {live::fresh_order(1)}}};
  scenario.kafka.topic = scenario.kafka.group = "a";
  live::ServiceFile file = live::service_by_contract({"service"});
  if (input.below(2) == 1) file.path = "fuzz.service.json";

  database::Storage storage;
  harness::TriggerMatcher triggers(scenario.script, nullptr);
  harness::World world(scenario, triggers, storage, nullptr);
  live::TrafficObserver observer(world, file);
  const sim::HostId host = host_of(harness::ConsumerId{0});
  observer.finder.add(PaymentId{0}, scenario.workload[PaymentId{0}], 0);
  observer.on_record({Partition{0}, Offset{0}}, PaymentId{0});
  observer.on_handler_call(host, PaymentId{0}, Operation::charge);

  const auto wire = static_cast<Wire>(input.below(protocols.size()));
  const auto protocol = protocols.at(index(wire))(observer, host);
  protocol->can_serve_tls = true;
  try {
    while (!input.rest.empty()) follow(*protocol, wire, input);
  } catch (const InputError&) {
    return 0;
  }
  protocol->on_close();
  return 0;
}
