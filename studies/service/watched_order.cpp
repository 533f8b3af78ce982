#include "studies/service/watched_order.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "live/executor/first_order.hpp"
#include "live/executor/known_failures.hpp"
#include "live/executor/setup_error.hpp"
#include "live/service/order_ids.hpp"
#include "studies/service/service_request.hpp"

namespace idemsim::studies {
namespace {

using namespace std::chrono_literals;
/// Each is a group with one of its topics.
using Subscriptions = std::set<std::pair<std::string, std::string>>;

bool has_dialled_another_server(const live::TrafficObserver& observer) {
  return !observer.other_database.empty() || !observer.silent_address.empty();
}

// Of idemsim's servers, only MySQL and the mail server speak first.
live::ServiceFile with_the_server_dialled(const live::TrafficObserver& observer) {
  live::ServiceFile service = observer.service;
  if (!observer.other_database.empty()) service.database = observer.other_database;
  if (observer.silent_address.empty()) return service;
  const bool has_a_database = !observer.other_database.empty() ||
                              std::ranges::any_of(observer.calls.all(), [](const auto& call) {
                                return call.second.server == Service::database;
                              });
  harness::Value& address =
      service.addresses.emplace_back(harness::flag_value(has_a_database ? "smtp" : "database", ""));
  address.key = observer.silent_address;
  if (!has_a_database && service.database != "MariaDB") service.database = "MySQL";
  return service;
}

// Calls `watch` with one instance of the service. If that dials a server that it was not given, it
// is started once more with that one.
template <class Watch>
auto with_its_servers(live::Plan& plan, Watch watch) {
  for (bool may_change = true;; may_change = false) {
    live::ServiceFile changed;
    {
      harness::Scenario world =
          world_of({.plan = plan, .settings = {harness::parse_override("group.members=A")}});
      live::Session session(plan, world, 1);
      const live::TrafficObserver& observer = session.real().observer;
      try {
        auto seen = watch(session, world);
        if (!may_change || !has_dialled_another_server(observer)) return seen;
      } catch (const InputError&) {
        if (!may_change || !has_dialled_another_server(observer)) throw;
      }
      changed = with_the_server_dialled(observer);
    }
    plan.service = std::move(changed);
    plan.say("Starting again with the server that it has dialled");
  }
}

// Its listeners may join one after another, so this waits until none has for a while.
Subscriptions subscriptions_of(live::RealWorld& real) {
  if (!real.launch({Service::redis, Service::database})) throw InputError("interrupted");
  real.plan.say("Waiting for the service to subscribe to its topics");
  const auto began = live::Clock::now();
  auto changed = began;
  Subscriptions seen;
  const bool was_not_interrupted = real.wait_until([&] {
    const auto now = live::Clock::now();
    const Subscriptions latest = real.observer.group.groups_and_topics();
    if (!std::ranges::includes(seen, latest)) changed = now;
    seen.insert(latest.begin(), latest.end());
    return seen.empty()
               ? now - began > real.plan.time_to_join || has_dialled_another_server(real.observer)
               : now - changed > 3s;
  });
  if (!was_not_interrupted) throw InputError("interrupted");
  if (seen.empty() && !has_dialled_another_server(real.observer))
    live::refuse_with_what_was_seen(real, "the service has not subscribed to any topic");
  return seen;
}

bool is_for_dead_letters(const std::string& topic) {
  return std::ranges::any_of(std::array{"dlt", "dlq", "dead"},
                             [&topic](const char* word) { return boost::icontains(topic, word); });
}

bool is_for_failed_records(const std::string& topic) {
  return is_for_dead_letters(topic) || boost::icontains(topic, "retry");
}

std::string route_of(const live::HttpRequest& request, const live::Placeholders& ids) {
  std::string path = request.target.substr(0, request.target.find('?'));
  for (const auto& [name, id] : ids) boost::replace_all(path, id, "*");
  const std::string host = request.header("host");
  const bool is_secure = request.header("host").find(':') == host.npos;
  return fmt::format("{} {}{}", request.method,
                     host.empty() ? "" : (is_secure ? "https://" : "http://") + host, path);
}

// Returns nothing if the service has made no call.
std::optional<WatchedOrder> play_the_sample(live::Session& session, const harness::Scenario& world,
                                            bool is_the_last_topic) {
  live::RealWorld& real = session.real();
  if (!real.start({Service::redis, Service::database})) throw InputError("interrupted");
  const Payment order = live::fresh_order(1);
  live::Placeholders ids = live::placeholders_of(order);
  std::erase_if(
      ids, [](const auto& each) { return each.first == "amount" || each.first == "order_number"; });

  WatchedOrder watched{real.plan.service};
  real.observer.on_http_request = [&](sim::HostId by, std::string_view bytes) {
    const live::HttpRequest request = *live::read_http_request(bytes);
    watched.requests.push_back({request, route_of(request, ids),
                                live::match_of(real.observer, by, request).orders_named == 1});
  };
  live::Case plain = live::case_without_faults(world, order, real.plan.service);
  plain.patience.if_lacking = 2s;
  // The rows that are there before the service's first call are the set-up's.
  std::optional<std::map<std::string, std::string>> seeded;
  session.on_call = [&](sim::Phase /*phase*/, const live::Call& call) {
    if (!seeded && !call.orders.empty() && !call.text.empty())
      seeded = real.database->effects_that_count(ids);
  };
  const live::PlayedCase played = session.play(plain);
  session.on_call = nullptr;
  real.observer.on_http_request = [](sim::HostId /*by*/, std::string_view /*request*/) {};
  if (real.is_interrupted()) throw InputError("interrupted");
  live::show_calls(real.plan, played);

  const auto is_its_own = [](const live::SeenPoint& point) {
    return !point.call.empty() && point.trigger.operation != Operation::dead_letter;
  };
  if (std::ranges::none_of(played.points, is_its_own)) {
    if (!is_the_last_topic) return std::nullopt;
    live::refuse_with_what_was_seen(
        real,
        fmt::format(
            "the service made no call for the sample in the topic {}. It may be unable to read it, "
            "or may need a header such as __TypeId__. "
            R"(Give the sample as {{"topic": ..., "key": ..., "headers": {{...}}, "value": ...}})",
            world.kafka.topic));
  }
  watched.tables = real.database->effects_that_count(ids);
  std::erase_if(watched.tables,
                [&seeded](const auto& table) { return seeded && seeded->contains(table.first); });
  for (const live::SeenPoint& point : played.points) {
    if (point.trigger.operation == Operation::db_update) watched.updates.insert(point.call);
  }
  for (const auto& [id, topic] : real.observer.topic_names) {
    if (is_for_dead_letters(topic)) watched.dead_letter_topics.insert(topic);
  }
  for (const auto& [topic, sender] : real.observer.last_sender)
    watched.topics_sent_to.insert(topic);
  watched.missing_topic = live::missing_topic_in(real.consumers.logs.begin()->second);
  watched.unclear_effects = real.observer.unclear_effects;
  watched.sends_mail = std::ranges::any_of(played.points, [](const live::SeenPoint& point) {
    return point.call.starts_with("sends a mail");
  });
  return watched;
}

}  // namespace

WatchedOrder watch_an_order(live::Plan plan, const live::SampleRecord& sample) {
  plan.in_real_time = true;
  live::ServiceFile& service = plan.service;
  std::set<std::string> unreachable;
  plan.on_unreachable = [&unreachable](const std::string& address) { unreachable.insert(address); };

  const Subscriptions all =
      with_its_servers(plan, [](live::Session& session, const harness::Scenario& /*world*/) {
        return subscriptions_of(session.real());
      });
  Subscriptions left = all;
  std::erase_if(left, [&sample](const auto& each) {
    return sample.topic.empty() ? is_for_failed_records(each.second) : each.second != sample.topic;
  });
  if (left.empty())
    throw InputError(fmt::format("the service does not read the sample's topic. It reads {}",
                                 all.empty() ? "none" : all.begin()->second));

  for (;; left.erase(left.begin())) {
    std::tie(service.group, service.topic) = *left.begin();
    plan.say("Sending the sample to " + service.topic);
    unreachable.clear();
    std::optional<WatchedOrder> watched =
        with_its_servers(plan, [&left](live::Session& session, const harness::Scenario& world) {
          return play_the_sample(session, world, left.size() == 1);
        });
    if (!watched) continue;
    for (const auto& [group, topic] : all) {
      watched->other_topics.insert(topic);
      // A service may read the dead letters of another.
      if (topic.find(service.topic) == topic.npos) watched->dead_letter_topics.erase(topic);
    }
    watched->dead_letter_topics.erase(service.topic);
    watched->dead_letter_topics.erase(service.topic + "-dlt");
    watched->other_topics.erase(service.topic);
    watched->unreachable = unreachable;
    return *watched;
  }
}

}  // namespace idemsim::studies
