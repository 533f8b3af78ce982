#include "studies/verify/fixes.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/format/scenario/lua_reader.hpp"
#include "harness/spec/pipeline.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim::studies {

namespace {

// A change of one or two settings, and what it means in the user's own application.
struct Change {
  std::vector<std::string> settings;
  std::vector<std::string_view> advice;

  void add(const Change& other) {
    settings.insert(settings.end(), other.settings.begin(), other.settings.end());
    advice.insert(advice.end(), other.advice.begin(), other.advice.end());
  }
};

Change change(std::string setting, std::string_view advice) {
  return {{std::move(setting)}, {advice}};
}

// The changes alone, and then all together.
std::vector<Change> alone_and_together(std::vector<Change> changes) {
  if (changes.size() < 2) return changes;
  Change all;
  for (const Change& each : changes) all.add(each);
  changes.push_back(std::move(all));
  return changes;
}

std::vector<Change> changes_of_settings(const harness::Scenario& world) {
  const kafka::ClientSettings& client = world.kafka.client;
  const bool spring = client.kind == kafka::ClientKind::spring;
  std::vector<Change> changes;
  // Only Spring knows that a malformed record is not worth retrying.
  if (spring && client.max_attempts && client.retry != kafka::Retry::topics) {
    changes.push_back(change("client.max_attempts=unlimited",
                             "retry a failing record without limit, with a back-off"));
  } else if (!spring && !client.max_attempts) {
    changes.push_back(change("client.max_attempts=10", "give up on a record after ten attempts"));
  }
  if (client.on_exhausted != kafka::OnExhausted::dead_letter) {
    changes.push_back(change("client.on_exhausted=dead-letter",
                             "publish a record that is given up to a dead-letter topic"));
  }
  if (spring && world.kafka.consumer.auto_commit)
    changes.push_back(change("consumer.enable.auto.commit=false", "turn auto-commit off"));
  if (!spring && client.commit != kafka::CommitMode::sync_batch) {
    changes.push_back({{"client.commit=sync-batch", "consumer.enable.auto.commit=false"},
                       {"commit synchronously after each poll has been handled"}});
  }
  if (client.deserializer_throws) {
    changes.push_back(change("client.deserializer_throws=false",
                             "wrap the deserializer in an ErrorHandlingDeserializer"));
  }
  if (client.workers > 0) {
    changes.push_back({{"client.workers=0", "client.async_acks=false"},
                       {"handle records on the consumer's own thread"}});
  }
  if (!world.kafka.producer.waits_for_replicas)
    changes.push_back(change("producer.acks=all", "send with acks=all"));
  if (!world.database.timeout)
    changes.push_back(change("database.timeout=30s", "set a socket timeout for the database"));
  if (!world.gateway.timeout)
    changes.push_back(change("gateway.timeout=80s", "set a timeout for calls to the gateway"));
  if (!world.redis.timeout)
    changes.push_back(change("redis.timeout=60s", "set a timeout for Redis commands"));
  return alone_and_together(std::move(changes));
}

std::vector<Change> changes_of_options(const harness::Strategy& strategy) {
  const auto takes = [&strategy](std::string_view option) {
    return strategy.built_in != nullptr &&
           std::ranges::count(strategy.built_in->options, option) > 0;
  };
  std::vector<Change> changes;
  if (takes("key") && strategy.options.key != strategies::KeyKind::order_id)
    changes.push_back(change("strategy.key=order-id", "deduplicate by the order id"));
  if (takes("pitfall") && strategy.options.pitfall != strategies::Pitfall::none)
    changes.push_back(change("strategy.pitfall=none", "use the recipe without its pitfall"));
  return alone_and_together(std::move(changes));
}

class FixSearch {
 public:
  FixSearch(const VerifyRequest& request, VerifyControl control)
      : request_(request),
        control_(std::move(control)),
        world_(load_world(request, "one-order").scenario) {
    request_.fail_fast = true;
    control_.journal = nullptr;
  }

  std::optional<Fix> find(bool blames_the_handler, bool blames_the_settings) const {
    const std::vector<Change> settings =
        blames_the_settings ? changes_of_settings(world_) : std::vector<Change>(1);
    const std::vector<Change> options =
        blames_the_handler ? changes_of_options(world_.strategy) : std::vector<Change>(1);
    for (const Change& option : options) {
      for (Change both : settings) {
        both.add(option);
        if (auto fix = check(request_, both, "")) return fix;
      }
    }
    if (!harness::only_charges(world_) || !request_.scenario_path.empty()) return std::nullopt;
    const VerifyRequest replaced = with_safe_handler(request_, world_.charge);
    if (replaced.strategy.text == request_.strategy.text) return std::nullopt;
    // The handler's own bugs may have hidden that the settings need a change too.
    std::vector<Change> for_replacement = changes_of_settings(world_);
    if (!blames_the_settings) for_replacement.emplace(for_replacement.begin());
    for (const Change& each : for_replacement) {
      if (auto fix = check(replaced, each, replaced.strategy.text)) return fix;
    }
    return std::nullopt;
  }

 private:
  std::optional<Fix> check(const VerifyRequest& base, const Change& tried,
                           const std::string& handler) const {
    const VerifyRequest changed = with_settings(base, tried.settings);
    if (!search_worlds(changed, searches_for(changed), control_, "Checking a fix").is_safe())
      return std::nullopt;
    std::vector<std::string> advice(tried.advice.begin(), tried.advice.end());
    if (!handler.empty()) {
      advice.insert(
          advice.begin(),
          fmt::format("follow the shipped handler {0}, which `idemsim new mine.lua --like "
                      "{0}` writes out",
                      handler));
    }
    std::string description = fmt::format("{}.", fmt::join(advice, ", and "));
    description.front() = static_cast<char>(description.front() - 'a' + 'A');
    return Fix{.description = std::move(description),
               .handler = handler,
               .settings = tried.settings,
               .command = verify_command(changed)};
  }

  VerifyRequest request_;
  VerifyControl control_;
  harness::Scenario world_;
};

}  // namespace

std::string safe_handler_for(ChargeKind charge) {
  return fmt::format("safe-{}-charge", harness::name_of(charge));
}

VerifyRequest with_safe_handler(VerifyRequest request, ChargeKind charge) {
  request.strategy =
      harness::with_handler_read(harness::flag_value(safe_handler_for(charge), "verify"));
  request.own_handler.reset();
  // A recipe's options mean nothing to the shipped handler.
  std::erase_if(request.settings,
                [](const harness::Override& setting) { return setting.section == "strategy"; });
  std::erase_if(request.flags,
                [](const std::string& flag) { return flag.starts_with("--set strategy."); });
  return request;
}

std::optional<Fix> find_fix(const VerifyRequest& request, std::span<const VerifyFinding> findings,
                            const VerifyControl& control) {
  const auto blames = [findings](Cause cause) {
    return std::ranges::count(findings, cause, &VerifyFinding::cause) > 0;
  };
  return FixSearch(request, control).find(blames(Cause::handler), blames(Cause::settings));
}

}  // namespace idemsim::studies
