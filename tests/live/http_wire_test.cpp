// Which effect, stub and order the proxy takes an HTTP request for.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "live/wire/http.hpp"
#include "live/wire/stripe.hpp"
#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::http_wire_test {
namespace {

using testing::ElementsAre;

class HttpWire : public WireTest {
 protected:
  live::Exchange request(const std::string& line, const std::string& body = "") {
    return send(*protocol, fmt::format("{} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", line,
                                       body.size(), body));
  }

  std::unique_ptr<live::Protocol> protocol = live::http_protocol(observer, caller);
};

TEST_F(HttpWire, ShowsARequestThatTheGatewayRefuses) {
  EXPECT_EQ(calls_in(request("POST /charges", R"({"payment_id": "102"})")), "charge 102");
  live::Exchange wrong = request("POST /charges", R"({"payment": "102"})");
  answer(*protocol, wrong, live::http_error(service, {}, ErrorKind::invalid_request));
  EXPECT_THAT(lines(), ElementsAre(R"(POST /charges: 400 {"error":"invalid-request"})"));
  EXPECT_THAT(observer.unmatched_requests, ElementsAre("POST /charges (which names no order)"));
}

TEST_F(HttpWire, FollowsTheRoutesOfAServiceFile) {
  service = live::parse_service_file(R"({
    "command": ["a"], "topic": "t",
    "effects": {"email": {"http": "POST /mail"}, "charge": {"http": "put /pay/{order_uuid}"}},
    "stubs": {"GET /customers/*": {}}})",
                                     "a.service.json");
  const std::string uuid = live::uuid_text(live::uuid_of("730000007"));
  EXPECT_EQ(calls_in(request("PUT http://psp.example/pay/" + uuid + "?retry=1")),
            "charge 730000007");
  EXPECT_EQ(calls_in(request("POST /mail", "for order 730000007")), "http 730000007");
  EXPECT_EQ(calls_in(request("GET /customers/ann/status")), "http 103");
  request("DELETE /pay/" + uuid);
  EXPECT_THAT(observer.unmatched_requests, ElementsAre("DELETE /pay/*"));
}

class HttpOfAService : public HttpWire {
 protected:
  HttpOfAService() {
    service = live::parse_service_file(
        R"({"command": ["a"], "topic": "t", "effects": {"charge": {"http": "POST /pay"}}})",
        "a.service.json");
  }
  live::HttpMatch match(const std::string& body) {
    return live::match_of(observer, caller, {.method = "POST", .target = "/pay", .body = body});
  }
};

TEST_F(HttpOfAService, DecodesARequestBeforeItLooksForTheOrder) {
  for (const char* body : {"description=Order+%23730000007", "note=%37%33%30000007",
                           R"({"note":"\u0023730000007"})", R"({"note":"\u2116730000007"})"})
    EXPECT_EQ(match(body).order, long_order) << body;
}

TEST_F(HttpOfAService, NeverGuessesTheOrderOfAnEffect) {
  observer.finder.add(other_order, live::fresh_order(8), 0);
  for (const auto& [body, named] :
       {std::pair("amount=4999", 0U), std::pair("orders=730000007,730000008", 2U)}) {
    EXPECT_TRUE(match(body).is_an_unclear_effect()) << body;
    EXPECT_EQ(match(body).orders_named, named);
  }
}

TEST_F(HttpOfAService, AnswersWithAnErrorObjectThatStripesSdkCanRead) {
  for (const auto& [error, type] : {std::pair(ErrorKind::unavailable, "api_error"),
                                    std::pair(ErrorKind::declined, "card_error"),
                                    std::pair(ErrorKind::key_mismatch, "idempotency_error")}) {
    EXPECT_THAT(live::http_error(service, {}, error),
                testing::HasSubstr(fmt::format(R"({{"error":{{"type":"{}","message":)", type)));
  }
}

TEST_F(HttpOfAService, TellsHostsApartAndGivesTheirOwnErrors) {
  service = live::parse_service_file(R"({"command": ["a"], "topic": "t", "effects": {
    "charge": {"http": "POST https://PSP.example:443/pay", "declined_reply": {"refused": "{order_id}"}},
    "refund": {"http": "POST http://*.internal/pay", "like": "stripe"}}})",
                                     "a.service.json");
  const auto to = [](const std::string& host) {
    return live::HttpRequest{.method = "POST", .target = "/pay", .headers = {{"host", host}}};
  };
  EXPECT_EQ(live::match_of(observer, caller, to("psp.example")).effect->name, "charge");
  EXPECT_EQ(live::match_of(observer, caller, to("bank.internal:8080")).effect->name, "refund");
  EXPECT_EQ(live::match_of(observer, caller, to("other.example")).effect, nullptr);
  EXPECT_EQ(to("psp.example").line(), "POST psp.example/pay");
  EXPECT_THAT(
      live::http_error(service, to("psp.example"), ErrorKind::declined, {{"order_id", "7"}}),
      testing::EndsWith(R"({"refused": "7"})"));
  EXPECT_THAT(live::http_error(service, to("a.internal"), ErrorKind::server_error),
              testing::HasSubstr("Stripe-Should-Retry: false"));
}

TEST(StripeObject, HasTheStatusThatItsRequestLeadsTo) {
  for (const auto& [target, body, part] : std::vector<std::array<std::string, 3>>{
           {"/v1/payment_intents", "amount=4999&confirm=true", R"("status":"succeeded")"},
           {"/v1/payment_intents", "amount=4999", R"("status":"requires_payment_method")"},
           {"/v1/payment_intents", "confirm=true&capture_method=manual",
            R"("status":"requires_capture")"},
           {"/v1/payment_intents/pi_9/capture", "", R"("id":"pi_9")"},
           {"/v1/payment_intents/pi_9/confirm", "", R"("amount_received":4999)"},
           {"/v1/charges/ch_9/refunds", "", R"("object":"refund")"},
           {"/v1/invoices", "", R"("status":"draft")"},
           {"/v1/refunds", "metadata%5Bnote%5D=a+%22b%22",
            R"("id":"re_7","livemode":false,"metadata":{"note":"a \"b\""})"}})
    EXPECT_THAT(live::stripe_object({.target = target, .body = body}, "7", Cents{4999}),
                testing::HasSubstr(part));
}

TEST_F(HttpWire, AsksOnceForTheBodyOfEachRequestThatExpectsIt) {
  const std::string head = "POST /charges HTTP/1.1\r\nContent-Length: 2\r\n";
  EXPECT_EQ(protocol->interim_reply(head + "\r\n"), "");
  for (const std::string expect : {"Expect: 100-continue\r\n", "expect: 100-Continue\r\n"}) {
    EXPECT_EQ(protocol->interim_reply(head + expect), "");
    EXPECT_EQ(protocol->interim_reply(head + expect + "\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
    EXPECT_EQ(protocol->interim_reply(head + expect + "\r\n{"), "");
    send(*protocol, head + expect + "\r\n{}");
  }
}

TEST_F(HttpWire, AgreesToATunnel) {
  EXPECT_EQ(protocol->agreement_to_tls("CONNECT psp.example:443 HTTP/1.1\r\n\r\n"),
            "HTTP/1.1 200 OK\r\n\r\n");
  EXPECT_EQ(protocol->agreement_to_tls("GET / HTTP/1.1\r\n\r\n"), std::nullopt);
}

}  // namespace
}  // namespace idemsim::test::http_wire_test
