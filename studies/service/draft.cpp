#include "studies/service/draft.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "live/wire/stripe.hpp"

namespace idemsim::studies {
namespace {

std::string json_string(const std::string& text) {
  return harness::to_json(harness::flag_value(text, ""));
}

std::string json_list(const std::vector<std::string>& words) {
  std::vector<std::string> items(words.size());
  std::ranges::transform(words, items.begin(), json_string);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

bool mentions_one_of(const std::string& name, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words,
                             [&name](const char* word) { return boost::icontains(name, word); });
}

struct DraftEffect {
  /// The lowest is taken for the charge.
  int rank = 0;
  std::string name;
  std::string members;
};

std::string members_of_request(const WatchedOrder::Request& seen) {
  std::string members = "\"http\": " + json_string(seen.route);
  if (live::is_for_stripe(seen.request)) return members + R"(, "like": "stripe")";
  for (const auto& [name, value] : seen.request.headers) {
    if (mentions_one_of(name, {"idempotency"}))
      return members + R"(, "idempotency_header": )" + json_string(name);
  }
  return members;
}

bool is_an_effect(const WatchedOrder::Request& seen) {
  return seen.names_the_order && seen.request.method != "GET";
}

// An inbox or an outbox is the service's own business, and no effect.
std::vector<DraftEffect> likely_effects(const WatchedOrder& watched) {
  const std::initializer_list<const char*> of_money{"pay",   "charge",      "ledger",
                                                    "debit", "transaction", "reserv"};
  std::vector<DraftEffect> effects;
  for (const WatchedOrder::Request& seen : watched.requests) {
    const std::string members = members_of_request(seen);
    if (is_an_effect(seen) && std::ranges::count(effects, members, &DraftEffect::members) == 0)
      effects.push_back({mentions_one_of(seen.route, of_money) ? 0 : 2, seen.route, members});
  }
  for (const auto& [table, members] : watched.tables) {
    if (!mentions_one_of(table, {"inbox", "outbox", "processed", "handled", "idempoten", "dedup"}))
      effects.push_back(
          {mentions_one_of(table, of_money) ? 1 : 3, boost::erase_all_copy(table, "`"), members});
  }
  for (const std::string& topic : watched.topics_sent_to)
    effects.push_back(
        {4, topic, fmt::format(R"("topic": {}, "times": "at-least-once")", json_string(topic))});
  if (watched.sends_mail)
    effects.push_back({5, "mail", R"("smtp": true, "times": "at-least-once")"});
  std::ranges::stable_sort(effects, {}, &DraftEffect::rank);
  return effects;
}

std::string effects_member(const WatchedOrder& watched) {
  std::vector<DraftEffect> effects = likely_effects(watched);
  if (effects.empty() || effects.front().name == "mail") {
    return R"(  // No effect was seen. If the service needs a row for each order, insert it with
  // "setup": {"each_order": "INSERT ..."}. Then name the effect that moves the money "charge".
  "effects": {})";
  }
  effects.front().name = "charge";
  std::vector<std::string> lines;
  lines.reserve(effects.size());
  for (const DraftEffect& effect : effects)
    lines.push_back(fmt::format("    {}: {{{}}}", json_string(effect.name), effect.members));
  return fmt::format(
      "  // Guess: each of these must happen for every order, and \"charge\" is the one that moves "
      "the money.\n"
      "  \"effects\": {{\n{}\n  }}",
      fmt::join(lines, ",\n"));
}

std::string stubs_member(const WatchedOrder& watched) {
  std::set<std::string> lines;
  for (const WatchedOrder::Request& seen : watched.requests) {
    if (!is_an_effect(seen)) lines.insert(fmt::format("    {}: {{}}", json_string(seen.route)));
  }
  if (lines.empty()) return "";
  return fmt::format(
      ",\n\n  // Guess: these requests are no effects. Give each the reply that the service "
      "expects.\n  \"stubs\": {{\n{}\n  }}",
      fmt::join(lines, ",\n"));
}

}  // namespace

live::ServiceFile service_to_watch(const std::string& path, const std::vector<std::string>& command,
                                   const live::SampleRecord& sample) {
  live::ServiceFile service = live::parse_service_file(
      fmt::format(
          R"({{"command": {}, "topic": "unknown-so-far", "record": {}, "effects": {{"charge": {{"topic": "unknown-charge"}}}}}})",
          json_list(command), harness::to_json(sample.record)),
      path);
  service.is_a_draft = true;
  return service;
}

std::string draft_of(const WatchedOrder& watched, const live::SampleRecord& sample) {
  const live::ServiceFile& service = watched.service;
  std::string notes;
  if (!watched.other_topics.empty())
    notes += printable(fmt::format(
                 "  // It also reads {}. Describe an order's further records under \"events\".",
                 fmt::join(watched.other_topics, ", "))) +
             "\n";
  for (const std::string& address : watched.unreachable)
    notes += "  // It could not reach " + printable(address) + ".\n";
  return fmt::format(
      R"(// Drafted from one order. Check each guess; docs/reference/service-file.md has the other keys.
{{
  "format": 1,
  "command": {},
  "database": "{}",
  "topic": {},
  "group": {},
{}
  // Guess: {} is the order's id.
  "record": {},

{}{}
}}
)",
      json_list(service.command), boost::to_lower_copy(service.database),
      json_string(service.topic), json_string(service.group), notes, json_string(sample.id_field),
      harness::to_json(sample.record), effects_member(watched), stubs_member(watched));
}

}  // namespace idemsim::studies
