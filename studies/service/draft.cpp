#include "studies/service/draft.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "live/executor/known_failures.hpp"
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
  /// Consumers of a topic usually expect repeats.
  bool may_repeat = false;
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
    effects.push_back({5, topic, "\"topic\": " + json_string(topic), /*may_repeat=*/true});
  if (watched.sends_mail) effects.push_back({4, "mail", R"("smtp": true)"});
  std::ranges::stable_sort(effects, {}, &DraftEffect::rank);
  return effects;
}

std::string effects_member(std::vector<DraftEffect> effects) {
  if (effects.empty()) {
    return R"(  // No effect was seen. If the service needs a row for each order, insert it with
  // "setup": {"each_order": "INSERT ..."}. Then name the effect that moves the money "charge".
  "effects": {})";
  }
  // A charge that may repeat would let a double charge pass.
  effects.front().name = "charge";
  effects.front().may_repeat = false;
  std::vector<std::string> lines;
  lines.reserve(effects.size());
  for (const DraftEffect& effect : effects)
    lines.push_back(fmt::format("    {}: {{{}{}}}", json_string(effect.name), effect.members,
                                effect.may_repeat ? R"(, "times": "at-least-once")" : ""));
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

// Each member has a line of its own, and a comma after it.
std::string members_given(const DraftRequest& request) {
  std::vector<std::string> setup;
  if (!request.setup_sql.empty()) setup.push_back("\"sql\": " + json_string(request.setup_sql));
  if (!request.setup_command.empty())
    setup.push_back("\"command\": " + json_list({"sh", "-c", request.setup_command}));
  if (!request.each_order.empty())
    setup.push_back("\"each_order\": " + json_string(request.each_order));
  std::string members = fmt::format("  \"command\": {},\n", json_list(request.command));
  if (!request.start_timeout.empty())
    members += fmt::format("  \"start_timeout\": {},\n", json_string(request.start_timeout));
  if (!request.topics.empty())
    members += fmt::format("  \"topics\": {},\n", json_list(request.topics));
  if (!setup.empty()) members += fmt::format("  \"setup\": {{{}}},\n", fmt::join(setup, ", "));
  return members;
}

std::string addresses_member(const live::ServiceFile& service) {
  std::vector<std::string> members;
  members.reserve(service.addresses.size());
  for (const harness::Value& address : service.addresses)
    members.push_back(fmt::format("{}: {}", json_string(address.key), json_string(address.text)));
  if (members.empty()) return "";
  return fmt::format(
      "  // Guess: the service waits for a greeting there, as a client of MySQL or SMTP does.\n"
      "  \"addresses\": {{{}}},\n",
      fmt::join(members, ", "));
}

std::string notes_on(const WatchedOrder& watched) {
  std::vector<std::string> notes;
  if (!watched.other_topics.empty())
    notes.push_back(
        fmt::format("It also reads {}. Describe an order's further records under \"events\"",
                    fmt::join(watched.other_topics, ", ")));
  if (!watched.missing_topic.empty()) notes.push_back(watched.missing_topic);
  for (const std::string& address : watched.unreachable)
    notes.push_back("It could not reach " + address);
  for (const std::string& clause : watched.unclear_effects)
    notes.push_back("Put {order_id} into a field of \"record\" that the service passes on, since " +
                    clause);
  for (const std::string& update : watched.updates)
    notes.push_back(
        "No effect counts this call. If it changes a balance, count that change as the charge: " +
        update);
  std::string lines;
  for (const std::string& note : notes) lines += "  // " + printable(note) + ".\n";
  if (watched.dead_letter_topics.size() == 1) {
    lines += fmt::format("  // Guess: its failed records go here.\n  \"dead_letter_topic\": {},\n",
                         json_string(*watched.dead_letter_topics.begin()));
  }
  return lines;
}

}  // namespace

live::ServiceFile service_to_watch(const DraftRequest& request) {
  live::ServiceFile service =
      live::parse_service_file(fmt::format(
                                   R"({{{} "topic": "unknown-so-far", "record": {},
             "effects": {{"charge": {{"topic": "unknown-charge"}}, "mail": {{"smtp": true, "times": "at-most-once"}}}}}})",
                                   members_given(request), harness::to_json(request.sample.record)),
                               request.path);
  service.is_a_draft = true;
  const std::string database =
      !request.database.empty()
          ? request.database
          : live::database_with_a_driver_in({.command = service.command, .folder = service.folder});
  if (!database.empty()) service.database = database;
  return service;
}

Draft draft_of(DraftRequest request, const WatchedOrder& watched) {
  // KafkaJS throws if it subscribes to a topic that is missing.
  for (const std::string& topic : watched.other_topics) {
    if (std::ranges::count(request.topics, topic) == 0) request.topics.push_back(topic);
  }
  const live::ServiceFile& service = watched.service;
  const std::vector<DraftEffect> effects = likely_effects(watched);
  return {
      fmt::format(
          R"(// Drafted from one order. Check each guess; docs/reference/service-file.md has the other keys.
{{
  "format": 1,
{}  "database": "{}",
{}  "topic": {},
  "group": {},
{}
  // Guess: {} has the order's id.
  "record": {},

{}{}
}}
)",
          members_given(request), boost::to_lower_copy(service.database), addresses_member(service),
          json_string(service.topic), json_string(service.group), notes_on(watched),
          json_string(request.sample.id_field), harness::to_json(request.sample.record),
          effects_member(effects), stubs_member(watched)),
      !effects.empty()};
}

}  // namespace idemsim::studies
