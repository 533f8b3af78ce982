#include "studies/verify/settings.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "harness/spec/pipeline.hpp"

namespace idemsim::studies {

namespace {

using harness::Override;
using harness::Scenario;

bool changes_the_world(const Override& setting) {
  const std::string name = setting.name();
  return setting.section == "workload" || name == "script" || name == "group.members" ||
         name == "topic.partitions";
}

bool calls_an_outside_service(const Scenario& world) {
  return world.charge == ChargeKind::gateway ||
         std::ranges::count(harness::pipeline_of(world).effects, "", &ExpectedEffect::topic) > 0;
}
bool has_workers(const Scenario& world) { return world.kafka.client.has_workers(); }

constexpr auto differences = std::to_array<LibraryDifference>({
    {.setting = "gateway.http_retries",
     .other_value = "1",
     .world = "one-order",
     .if_in_use = "the HTTP client repeats a request after a 429 or a 503, as Apache HttpClient 5 "
                  "does by default",
     .if_not_in_use = "the HTTP client never repeats a request by itself, as Apache HttpClient 5 "
                      "does by default after a 429 or a 503",
     .applies_to = calls_an_outside_service},
    {.setting = "gateway.timeout",
     .other_value = "none",
     .world = "one-order",
     .if_in_use = "the HTTP client has no timeout, as the JDK's has none by default",
     .if_not_in_use = "the HTTP client has a timeout",
     .applies_to = calls_an_outside_service},
    {.setting = "client.drain_workers",
     .other_value = "false",
     .world = "one-poll",
     .if_in_use = "the application does not wait for its worker threads when it shuts down",
     .if_not_in_use = "the application waits for its worker threads when it shuts down",
     .applies_to = has_workers},
});

}  // namespace

void refuse_if_it_changes_the_world(const Override& setting) {
  if (changes_the_world(setting)) {
    setting.value.refuse(
        "verify chooses the orders, consumers, partitions and faults itself; to search a world of "
        "your own, use `idemsim explore`");
  }
  if (setting.name() == "strategy")
    setting.value.refuse("give the handler as verify's first argument");
}

std::vector<std::string> recommended_settings(const Scenario& world) {
  const kafka::ClientSettings& client = world.kafka.client;
  std::vector<std::string> all{"database.timeout=30s"};
  if (client.retry == kafka::Retry::topics) return all;
  all.emplace_back("client.on_exhausted=dead-letter");
  // Only Spring knows that a malformed record is not worth retrying.
  if (client.kind == kafka::ClientKind::spring) all.emplace_back("client.max_attempts=unlimited");
  return all;
}

std::vector<Override> settings_to_verify_in(const harness::ScenarioFile& file) {
  constexpr auto left_out = harness::spellings("format", "$schema", "name", "description",
                                               "strategy", "expect", "workload", "script");
  constexpr auto whole = harness::spellings("topics", "applications", "effects");
  file.read();
  std::vector<Override> settings;
  for (const harness::Value& member : file.root().items) {
    if (std::ranges::count(left_out, member.key) > 0) continue;
    if (member.kind != harness::Value::Kind::object || std::ranges::count(whole, member.key) > 0) {
      settings.push_back({"", member});
      continue;
    }
    for (const harness::Value& setting : member.items) settings.push_back({member.key, setting});
  }
  std::erase_if(settings, changes_the_world);
  return settings;
}

const harness::Value* given_value(const VerifyRequest& request, std::string_view setting) {
  const harness::Value* last = nullptr;
  for (const Override& given : request.settings) {
    if (!given.is_default && given.name() == setting) last = &given.value;
  }
  return last;
}

VerifyRequest with_settings(VerifyRequest request, const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    request.settings.push_back(harness::parse_override(setting));
    request.flags.push_back("--set " + setting);
  }
  return request;
}

std::vector<std::string> growing_back_off() {
  return {"client.backoff=1s", "client.backoff_multiplier=2", "client.backoff_max=1m"};
}

std::span<const LibraryDifference> library_differences() { return differences; }

}  // namespace idemsim::studies
