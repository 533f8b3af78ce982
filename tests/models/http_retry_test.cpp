// Tests the retries that the gateway's HTTP client makes without the handler's knowledge.
#include <string>

#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::http_retry_test {
namespace {

// The application makes one attempt, so only the HTTP client can send a charge twice.
Played one_attempt(const std::string& step, Settings settings = {}) {
  return play(
      R"("client": {"max_attempts": 1}, "gateway": {"http_retries": 1}, "script": [)" + step + "]",
      settings);
}

constexpr const char* charged_then_503 = R"({"when": {"after": "charge"}, "do": "fail"})";

TEST(HttpRetry, A503IsRepeatedAfterOneSecondAndChargesAgain) {
  const Played run = one_attempt(charged_then_503);
  EXPECT_EQ(run.events<event::Delivered>().count(), 1U);
  EXPECT_NEAR(run.repeated_charges().time() - run.events<event::HttpRetried>().time(), 1.2, 0.1);
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(HttpRetry, IsOffByDefault) {
  const Played run =
      play(std::string(R"("script": [)") + charged_then_503 + "]", {"client.max_attempts=1"});
  EXPECT_EQ(run.events<event::HttpRetried>().count(), 0U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(HttpRetry, CarriesTheSameIdempotencyKey) {
  const Played run = one_attempt(charged_then_503, {"strategy=gateway-key"});
  EXPECT_EQ(run.events<event::ChargeReplayed>().count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(HttpRetry, EachRetryIsACallThatAScriptCanFail) {
  const char* twice = R"({"when": {"before": "charge"}, "times": 2, "do": "fail"})";
  const Played run = one_attempt(twice);
  EXPECT_EQ(run.events<event::CallFailed>().count(), 2U);
  EXPECT_EQ(run.events<event::HttpRetried>().count(), 1U);
  EXPECT_EQ(run.outcome(), "lost-order");
  EXPECT_EQ(one_attempt(twice, {"gateway.http_retries=2"}).outcome(), "safe");
}

TEST(HttpRetry, APostIsNotRepeatedAfterAnIoErrorOrAnotherStatus) {
  for (
      const char* step :
      {R"({"when": {"after": "charge"}, "do": "drop"})",
       R"({"when": {"after": "charge"}, "do": "reset"})",
       R"({"when": {"after": "charge"}, "do": "fail", "error": "server-error"})",
       R"({"when": {"before": "charge"}, "do": "fail", "error": "conflict"})",
       R"({"at": "500ms", "do": "outage", "service": "gateway", "mode": "refuse", "for": "1s"})"}) {
    const Played run = one_attempt(step);
    EXPECT_EQ(run.events<event::CallFailed>().count(), 1U) << step;
    EXPECT_EQ(run.events<event::HttpRetried>().count(), 0U) << step;
  }
}

TEST(HttpRetry, IsNotMadeIfTheWaitExceedsTheResponseTimeout) {
  EXPECT_EQ(one_attempt(charged_then_503, {"gateway.timeout=999ms"}).outcome(), "safe");
  EXPECT_EQ(one_attempt(charged_then_503, {"gateway.timeout=1s"}).outcome(), "double-charge");
}

}  // namespace
}  // namespace idemsim::test::http_retry_test
