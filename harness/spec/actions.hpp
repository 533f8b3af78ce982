// The table of actions. An action is what a step of a script does: a fault, or something that an
// operator does, such as a deploy.
//
// The scenario reader and writer, the schema, the search, the stories and `live` all read this
// table. To add a fault, add its enumerator and its row here, and carry it out in
// FaultInjector::apply.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/table.hpp"
#include "idemsim/result.hpp"
#include "idemsim/time.hpp"
#include "models/common/operation.hpp"

namespace idemsim::harness {

/// A stored plan has one bit for each kind of fault, in this order.
enum class Action : std::uint8_t {
  drop,
  fail,
  delay,
  reset,
  crash,
  pause,
  vanish,
  start,
  stop,
  isolate,
  outage,
  slow,
  lose_data,
  restart,
  failover,
  crash_broker,
  deploy,
  rewind,
  expire_offsets,
  resend,
  replay_dead_letters,
  lag_replica,
  add_partitions,
  recreate_topic,
  race,
};

/// What an action is done to.
enum class Target : std::uint8_t {
  call,      ///< The call that triggers the step. The network carries the action out.
  consumer,  ///< One consumer process.
  service,   ///< Kafka, Redis, the database or the gateway.
  broker,    ///< One Kafka broker.
  group,     ///< Every consumer of the group.
  topic,     ///< The topic that the orders are sent to.
};

/// Whether an action lasts for a time that a search has to choose, and what that time is.
enum class Timing : std::uint8_t {
  instant,
  lasts,          ///< It lasts for `Step::duration`, which a file gives as "for".
  until_restart,  ///< It kills a process, which starts again after `Step::restart_after`.
};

/// The keys that a step can have, besides those that say when it fires.
enum class StepKey : std::uint8_t {
  none,
  consumer,
  order,
  service,
  from,
  broker,
  duration,
  error,
  restart_after,
  mode,
  latency,
  last,
  halt,
  every,
  grace,
  to,
  new_event_id,
  timeout_wins,
};

/// As scenario files spell each `StepKey`.
inline constexpr auto step_key_names = std::to_array<std::string_view>(
    {"", "consumer", "order", "service", "from", "broker", "for", "error", "restart_after", "mode",
     "latency", "last", "halt", "every", "grace", "to", "new_event_id", "timeout_wins"});

using ServiceSet = EnumSet<Service>;
inline constexpr ServiceSet every_service{Service::kafka, Service::redis, Service::database,
                                          Service::gateway};

struct ActionInfo {
  Action action{};
  /// As scenario files, --faults and results spell it.
  std::string_view name;
  Target target{};
  Timing timing = Timing::instant;
  /// The keys that its step takes, in the order in which they are written.
  std::array<StepKey, 3> keys{};
  /// Keys that most actions may leave out, but this one needs.
  EnumSet<StepKey> required_keys;

  /// The services that it can be aimed at. Empty if it is not about a service.
  ServiceSet services;
  /// What to tell a user who aims it at another service.
  std::string_view other_services;

  /// A search tries it unless --faults says otherwise.
  bool searched_by_default = false;
  /// If not empty, the default search aims it at these services only.
  ServiceSet default_services;
  /// In --faults, its name alone stands for those services, and not for all of them.
  bool name_means_the_default = false;
  /// Naming a service in --faults, as in `--faults redis`, chooses it.
  bool implied_by_service = false;
  /// It changes what a store holds according to when it strikes. A search therefore tries it at
  /// every point, and not only at the calls to that store.
  bool depends_on_store_history = false;
  /// If set, a search tries it only on a handler that makes this call.
  std::optional<Operation> only_with;
  /// It matters only to the orders that are still to come, so a search tries it once before each,
  /// at a fetch.
  bool is_for_later_orders = false;
  /// It makes the consumers see an order again, so a search also tries it hours and days later.
  bool redelivers = false;

  /// The trace reports when it is over.
  bool reports_its_end = false;
  /// Until the shorter one ends, a run is the same with either of two lengths of this fault.
  bool length_only_sets_its_end = false;
  /// `idemsim live` can carry it out on real servers.
  bool playable_live = false;
  /// What a story says when it fires. reports/story/step_text.cpp fills in the {fields}.
  std::string_view story;

  constexpr bool takes(StepKey key) const { return std::ranges::count(keys, key) > 0; }
};

inline constexpr auto actions = [] {
  using Key = StepKey;
  return std::to_array<ActionInfo>({
      {.action = Action::drop,
       .name = "drop",
       .target = Target::call,
       .services = every_service,
       .searched_by_default = true,
       .implied_by_service = true,
       .playable_live = true,
       .story = "drops {message}; the connection goes silent"},
      {.action = Action::fail,
       .name = "fail",
       .target = Target::call,
       .keys = {Key::error},
       .services = every_service,
       .searched_by_default = true,
       .implied_by_service = true,
       .playable_live = true,
       .story = "turns {message} into an error: {error}"},
      {.action = Action::delay,
       .name = "delay",
       .target = Target::call,
       .timing = Timing::lasts,
       .keys = {Key::duration},
       .services = every_service,
       .searched_by_default = true,
       .implied_by_service = true,
       .length_only_sets_its_end = true,
       .playable_live = true,
       .story = "delays {message} for {duration}"},
      {.action = Action::reset,
       .name = "reset",
       .target = Target::call,
       .services = every_service,
       .searched_by_default = true,
       .playable_live = true,
       .story = "resets the connection that carries {message}"},
      {.action = Action::crash,
       .name = "crash",
       .target = Target::consumer,
       .timing = Timing::until_restart,
       .keys = {Key::consumer, Key::restart_after},
       .searched_by_default = true,
       .length_only_sets_its_end = true,
       .playable_live = true,
       .story = "crashes {consumer}{moment}"},
      {.action = Action::pause,
       .name = "pause",
       .target = Target::consumer,
       .timing = Timing::lasts,
       .keys = {Key::consumer, Key::duration, Key::timeout_wins},
       .searched_by_default = true,
       .length_only_sets_its_end = true,
       .playable_live = true,
       .story = "pauses {consumer} for {duration}{moment}{race}"},
      {.action = Action::vanish,
       .name = "vanish",
       .target = Target::consumer,
       .timing = Timing::until_restart,
       .keys = {Key::consumer, Key::restart_after},
       .story = "powers off {consumer}'s host{moment}, so that no socket is closed"},
      {.action = Action::start,
       .name = "start",
       .target = Target::consumer,
       .keys = {Key::consumer},
       .searched_by_default = true,
       .playable_live = true,
       .story = "starts {consumer}{moment}"},
      {.action = Action::stop,
       .name = "stop",
       .target = Target::consumer,
       .keys = {Key::consumer},
       .searched_by_default = true,
       .playable_live = true,
       .story = "tells {consumer} to shut down{moment}"},
      {.action = Action::isolate,
       .name = "isolate",
       .target = Target::consumer,
       .timing = Timing::lasts,
       .keys = {Key::consumer, Key::from, Key::duration},
       .services = every_service,
       .implied_by_service = true,
       .reports_its_end = true,
       .length_only_sets_its_end = true,
       .playable_live = true,
       .story = "cuts {consumer} off from {from} for {duration}"},
      {.action = Action::outage,
       .name = "outage",
       .target = Target::service,
       .timing = Timing::lasts,
       .keys = {Key::service, Key::mode, Key::duration},
       .services = every_service,
       .searched_by_default = true,
       .implied_by_service = true,
       .reports_its_end = true,
       .length_only_sets_its_end = true,
       .playable_live = true,
       .story = "makes {service} {mode} for {duration}"},
      {.action = Action::slow,
       .name = "slow",
       .target = Target::service,
       .timing = Timing::lasts,
       .keys = {Key::service, Key::latency, Key::duration},
       .services = every_service,
       .implied_by_service = true,
       .reports_its_end = true,
       .playable_live = true,
       .story = "slows {service} to about {latency} a call for {duration}"},
      {.action = Action::lose_data,
       .name = "lose-data",
       .target = Target::service,
       .keys = {Key::service, Key::last},
       .services = {Service::redis, Service::database, Service::gateway},
       .other_services = R"("lose-data" is for redis, database and gateway, not for kafka)",
       // No strategy survives the loss of the committed rows or the keys that it relies on.
       .searched_by_default = true,
       .default_services = {Service::redis},
       .name_means_the_default = true,
       .playable_live = true,
       .story = "makes {service} lose {lost}"},
      {.action = Action::restart,
       .name = "restart",
       .target = Target::service,
       .timing = Timing::lasts,
       .keys = {Key::service, Key::halt, Key::duration},
       .services = {Service::redis},
       .other_services =
           R"("restart" is for redis; for another service use "outage" or "crash-broker")",
       .depends_on_store_history = true,
       .reports_its_end = true,
       .story = "takes {service} down ({halt}) for {duration}"},
      {.action = Action::failover,
       .name = "failover",
       .target = Target::service,
       .timing = Timing::lasts,
       .keys = {Key::service, Key::last, Key::duration},
       .required_keys = {Key::last},
       .services = {Service::redis, Service::database},
       .other_services = R"("failover" is for redis and database; for kafka use "crash-broker")",
       // No strategy survives the loss of rows that the database had committed.
       .searched_by_default = true,
       .default_services = {Service::redis},
       .depends_on_store_history = true,
       .reports_its_end = true,
       .story = "fails {service} over, in {duration}, to a replica that is {last} behind"},
      {.action = Action::crash_broker,
       .name = "crash-broker",
       .target = Target::broker,
       .timing = Timing::lasts,
       .keys = {Key::broker, Key::duration},
       .playable_live = true,
       .story = "crashes broker {broker} for {duration}"},
      {.action = Action::deploy,
       .name = "deploy",
       .target = Target::group,
       .keys = {Key::every, Key::grace, Key::restart_after},
       .playable_live = true,
       .story = "begins a rolling deploy, one consumer every {every}"},
      {.action = Action::rewind,
       .name = "rewind",
       .target = Target::group,
       .keys = {Key::to},
       .searched_by_default = true,
       .redelivers = true,
       .playable_live = true,
       .story = "stops the group to reset its offsets"},
      {.action = Action::expire_offsets,
       .name = "expire-offsets",
       .target = Target::group,
       .story = "stops the group to let its offsets expire"},
      {.action = Action::resend,
       .name = "resend",
       .target = Target::topic,
       .keys = {Key::order, Key::new_event_id},
       .searched_by_default = true,
       .redelivers = true,
       .playable_live = true,
       .story = "sends {order} again{event_id}"},
      {.action = Action::replay_dead_letters,
       .name = "replay-dead-letters",
       .target = Target::topic,
       .story = "replays the dead letters"},
      {.action = Action::lag_replica,
       .name = "lag-replica",
       .target = Target::service,
       .timing = Timing::lasts,
       .keys = {Key::duration},
       .searched_by_default = true,
       .depends_on_store_history = true,
       .only_with = Operation::db_replica_select,
       .story = "keeps the read replica from catching up for {duration}"},
      {.action = Action::add_partitions,
       .name = "add-partitions",
       .target = Target::topic,
       .searched_by_default = true,
       .is_for_later_orders = true,
       .playable_live = true,
       .story = "adds a partition to the topic"},
      {.action = Action::recreate_topic,
       .name = "recreate-topic",
       .target = Target::topic,
       .searched_by_default = true,
       .is_for_later_orders = true,
       .playable_live = true,
       .story = "recreates the topic once the group has read all of it"},
      {.action = Action::race,
       .name = "race",
       .target = Target::call,
       .timing = Timing::lasts,
       .keys = {Key::duration},
       .searched_by_default = true,
       .story = "holds {message} back for {duration}, so that another thread can overtake it"},
  });
}();
static_assert(is_in_enum_order(actions, &ActionInfo::action));
static_assert(std::ranges::all_of(actions, [](const ActionInfo& info) {
  return (info.timing == Timing::lasts) == info.takes(StepKey::duration);
}));

/// Any thread can lose this much time with nothing going wrong. A longer wait is a pause.
inline constexpr Duration longest_race = std::chrono::seconds(1);

inline constexpr std::size_t action_count = actions.size();

constexpr const ActionInfo& info_of(Action action) { return actions.at(index(action)); }
// Without this, the overload above would hide the one for operations inside this namespace.
using idemsim::info_of;

constexpr bool is_about_the_call(Action action) { return info_of(action).target == Target::call; }
constexpr bool targets_a_consumer(Action action) {
  return info_of(action).target == Target::consumer;
}
constexpr bool kills(Action action) { return info_of(action).timing == Timing::until_restart; }

/// The action's keys, as a scenario file spells them.
inline std::vector<std::string_view> keys_of(Action action) {
  std::vector<std::string_view> names;
  for (const StepKey key : info_of(action).keys) {
    if (key != StepKey::none) names.push_back(step_key_names.at(index(key)));
  }
  return names;
}

}  // namespace idemsim::harness
