#include "live/executor/scenario_player.hpp"

#include <fstream>
#include <sstream>

#include "harness/search/alphabet.hpp"
#include "live/executor/first_order.hpp"
#include "live/executor/playable.hpp"
#include "live/executor/simulation.hpp"
#include "live/service/order_ids.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t most_replay_tries = 3;
// The numbers for `fresh_order`, clear of the ids that a saved finding or `give_long_ids` has.
constexpr std::uint32_t first_warm_up_order = 2'000'000;
constexpr std::uint32_t first_renamed_order = 10'000'000;

EndState never_started(const harness::Scenario& scenario) {
  return {.result = {.verdict = Verdict::inconclusive,
                     .ending = harness::Ending::interrupted,
                     .doubt = harness::Doubt::cut_short,
                     .unsent = scenario.workload.size()},
          .charges = std::vector<std::uint32_t>(scenario.workload.size()),
          .offsets = std::vector<std::optional<Offset>>(index(scenario.kafka.partitions))};
}

// Throws an InputError unless the service handles one order with no fault.
void try_one_order(Session& session, const harness::Scenario& scenario) {
  if (!session.make_ready()) return;
  const PlayedCase played =
      session.play(case_without_faults(scenario, fresh_order(0), session.real().plan.service));
  show_calls(session.real().plan, played);
  require_its_effects(session, played);
}

std::uint32_t most_warm_up_orders(const harness::Scenario& scenario) {
  return static_cast<std::uint32_t>(scenario.members);
}

// An instance's first order makes calls that later ones do not, and after an outage its pools may
// hold dead connections. A finding was confirmed on instances that had neither, so each instance
// gets an order with no fault before a script. Returns whether they all handled theirs.
bool warm_up(Session& session, const harness::Scenario& scenario) {
  if (!session.make_ready()) return false;
  RealWorld& real = session.real();
  std::set<std::optional<sim::HostId>> owners;
  bool went_well = true;
  for (int number = 0; number < scenario.kafka.partitions && went_well; ++number) {
    if (!owners.insert(real.observer.group.owner_of(Partition{number})).second) continue;
    Payment order = fresh_order(first_warm_up_order + real.orders_added());
    order.partition = Partition{number};
    went_well = session.play(case_without_faults(scenario, order, session.real().plan.service))
                    .state.result.verdict == Verdict::safe;
  }
  return went_well;
}

// Two files may use the same ids, and the service would take the second's orders for duplicates.
// Each order has up to three ids, and those that were equal stay equal.
harness::Scenario with_unused_ids(harness::Scenario scenario, std::uint32_t& next_id) {
  std::map<std::string, std::string> ids;
  const auto unused = [&](const std::string& id) {
    if (!ids.contains(id)) ids[id] = fresh_order(next_id++).id;
    return ids[id];
  };
  for (Payment& payment : scenario.workload.listed) {
    payment.id = unused(payment.id);
    payment.order_id = unused(payment.order_id);
    payment.event_id =
        default_event_id(unused(payment.event_id.substr(default_event_id("").size())));
  }
  return scenario;
}

bool changes_its_topic(const Replay& replay) {
  return std::ranges::any_of(replay.scenario.script, changes_the_topic, &harness::Step::action);
}

// Real timing can keep a step from firing, so such a run is tried again, as in the search.
harness::RunResult replay_one(Session& session, const Replay& replay, std::uint32_t& next_id) {
  const harness::Scenario& scenario = replay.scenario;
  harness::RunResult result = never_started(scenario).result;
  for (std::uint32_t tries = 0; tries < most_replay_tries; ++tries) {
    if (scenario.kafka.offsets_committed && !warm_up(session, scenario)) {
      session.restart_the_consumers();
      warm_up(session, scenario);
    }
    if (!session.make_ready()) break;
    result =
        session
            .play({.scenario = with_unused_ids(scenario, next_id),
                   .patience = patience_for(session.real(), scenario,
                                            {Service::redis, Service::database}, replay.settle),
                   .first_owner = first_owner_in(scenario)})
            .state.result;
    // The script may have started a consumer that the next one does not expect.
    if (scenario.consumers.size() > scenario.members) session.restart_the_consumers();
    if (result.verdict != Verdict::inconclusive || result.doubt != harness::Doubt::step_unfired ||
        !scenario.kafka.offsets_committed || changes_its_topic(replay))
      break;
  }
  return result;
}

// Plays the script, and runs kafka-consumer-groups.sh at the time that the plan asks for.
PlayedCase play_and_describe(Session& session, Case to_play, std::string& description) {
  RealWorld& real = session.real();
  const auto describer = std::make_shared<std::optional<ChildProcess>>();
  if (real.plan.describe_at) {
    real.world.clock.after(real.plan.describe_at->time_since_epoch(),
                           [&real, describer] { describer->emplace(real.cluster->describe()); });
  }
  PlayedCase played = session.play(std::move(to_play));
  if (*describer && real.wait_until([&describer] { return !(*describer)->running(); })) {
    description =
        (std::ostringstream() << std::ifstream(real.workspace.log("describe")).rdbuf()).str();
  }
  return played;
}

}  // namespace

Patience patience_for(const RealWorld& real, const harness::Scenario& scenario,
                      const std::set<Service>& stores, Duration settle) {
  const kafka::ClientSettings& client = scenario.kafka.client;
  const kafka::ConsumerSettings& consumer = scenario.kafka.consumer;
  Patience patience{
      .always = settle + client.processing_time +
                client.backoff_after(client.max_attempts.value_or(1000)),
      .if_uncommitted = std::max({client.commit_interval, client.ack_time, client.poll_timeout,
                                  consumer.auto_commit_interval, consumer.api_timeout})};
  // A blocked call gives up, or the coordinator aborts the transaction, and work then resumes.
  if (const kafka::ProducerSettings& producer = scenario.kafka.producer; producer.transactional) {
    patience.if_uncommitted =
        std::max({patience.if_uncommitted, producer.max_block,
                  producer.transaction_timeout + scenario.kafka.broker.transaction_check});
  }
  if (stores.contains(Service::redis)) patience.if_lacking += scenario.redis.timeout.value_or(0s);
  if (stores.contains(Service::database)) patience.if_lacking += scenario.database.pool_timeout;
  // A nightly job may yet do what the listener has left undone.
  if (real.plan.service.is_a_file() && real.timekeeper.mode == Timekeeper::Mode::steps_and_leaps)
    patience.if_lacking += 25h;
  return patience;
}

std::vector<harness::RunResult> ScenarioPlayer::replay(std::span<const Replay> replays) {
  std::vector<harness::RunResult> results;
  while (!replays.empty()) {
    const auto last = std::ranges::find_if(replays, changes_its_topic);
    const std::size_t count = std::min<std::size_t>(last - replays.begin() + 1, replays.size());
    std::ranges::move(replay_in_one_session(replays.first(count)), std::back_inserter(results));
    replays = replays.subspan(count);
  }
  return results;
}

std::vector<harness::RunResult> ScenarioPlayer::replay_in_one_session(
    std::span<const Replay> replays) {
  std::vector<harness::RunResult> results;
  std::uint32_t most_orders = 1;
  for (const Replay& each : replays) {
    results.push_back(never_started(each.scenario).result);
    most_orders += most_replay_tries *
                   (each.scenario.workload.size() + 1 + 2 * most_warm_up_orders(each.scenario));
  }
  if (was_signalled_) return results;

  const harness::Scenario& settings = replays.front().scenario;
  Session session(plan_, settings, most_orders);
  RealWorld& real = session.real();
  if (real.start({Service::redis, Service::database}) && settings.kafka.offsets_committed)
    try_one_order(session, settings);
  std::uint32_t next_id = first_renamed_order;
  for (std::size_t place = 0; place < replays.size() && !real.was_signalled(); ++place) {
    if (!real.timekeeper.moves() && !real.is_interrupted())
      require_short_enough(replays[place].scenario, replays[place].source, plan_.time_limit);
    plan_.say("Playing " + replays[place].source);
    results[place] = replay_one(session, replays[place], next_id);
    session.keeps_logs = session.keeps_logs || results[place].verdict != Verdict::safe;
  }
  was_signalled_ = real.was_signalled();
  return results;
}

Outcome ScenarioPlayer::compare(const harness::Scenario& scenario, bool describes_the_service) {
  const bool has_a_file = plan_.service.is_a_file();
  const EndState simulated = simulate(scenario);
  Outcome outcome{.real = never_started(scenario), .service = plan_.service.path};

  Session session(plan_, scenario, scenario.workload.size() + 2 + most_warm_up_orders(scenario));
  RealWorld& real = session.real();
  session.keeps_logs = true;
  std::set<Service> stores;
  for (const Service store : {Service::redis, Service::database}) {
    if (has_a_file || uses(scenario, simulated.result.usage, store)) stores.insert(store);
  }
  if (!real.start(stores)) return outcome;
  if (!real.timekeeper.moves()) require_short_enough(scenario, scenario.name, plan_.time_limit);
  // An order before the script would commit an offset, which the scenario may rule out.
  const bool tries_one_first = has_a_file && scenario.kafka.offsets_committed;
  if (tries_one_first) {
    try_one_order(session, scenario);
    warm_up(session, scenario);
  }
  if (real.was_signalled()) return outcome;

  plan_.say("Playing the script");
  if (real.redis.started()) stores.insert(Service::redis);
  if (real.database->started()) stores.insert(Service::database);
  PlayedCase played =
      play_and_describe(session,
                        {.scenario = scenario,
                         .patience = patience_for(real, scenario, stores, plan_.settle),
                         .first_owner = has_a_file ? first_owner_in(scenario) : std::nullopt,
                         .reads_the_log = has_a_file},
                        outcome.description);

  // A consumer that cannot read the records loses every order, and that is not the script's doing.
  const harness::RunResult& result = played.state.result;
  const bool saw_no_success = std::ranges::none_of(played.trace, [](const Trace::Entry& entry) {
    const auto* call = get_if<event::RealCallEnded>(&entry.event);
    return call != nullptr && !call->failed && is_handler_operation(call->operation);
  });
  const bool did_nothing = result.count(harness::Fate::lost) + result.valid_orders_set_aside > 0 &&
                           result.verdict == Verdict::violated && result.charges == 0 &&
                           (saw_no_success || !played.state.agree_with(simulated));
  if (did_nothing && !tries_one_first && !result.no_consumer_left) try_one_order(session, scenario);

  outcome.real = std::move(played.state);
  outcome.trace = std::move(played.trace);
  outcome.leaps = std::move(played.leaps);
  outcome.wrong_effects = std::move(played.wrong_effects);
  if (describes_the_service) outcome.simulated = simulated;
  session.keeps_logs = outcome.real.result.verdict != Verdict::safe ||
                       (describes_the_service && !outcome.real.agree_with(simulated));
  return outcome;
}

}  // namespace idemsim::live
