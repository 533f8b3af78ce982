#include "live/executor/real_executor.hpp"

#include <fstream>
#include <sstream>

#include "harness/engine/faults/fault_point_recorder.hpp"
#include "harness/search/alphabet.hpp"
#include "live/executor/first_order.hpp"
#include "live/executor/playable.hpp"
#include "live/executor/simulation.hpp"
#include "live/service/order_ids.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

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
  const PlayedCase played = session.play(case_without_faults(scenario, fresh_order(0)));
  show_calls(session.real().plan, played);
  require_its_effects(session, played);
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

Patience patience_for(const harness::Scenario& scenario, const std::set<Service>& stores,
                      Duration settle) {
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
  return patience;
}

harness::Capabilities RealExecutor::capabilities() const {
  // The other half of the time is for the consumers to recover in.
  return {
      .deterministic = false, .faults = playable_faults(), .longest_fault = plan_.time_limit / 2};
}

harness::Playback RealExecutor::play(const harness::Scenario& scenario,
                                     const harness::PlayOptions& options) {
  require_playable(scenario, scenario.name, plan_.time_limit);
  harness::Playback playback;
  play(scenario, options, /*describes_the_service=*/true, playback);
  return playback;
}

Outcome RealExecutor::compare(const harness::Scenario& scenario, bool describes_the_service) {
  harness::Playback playback;
  return play(scenario, {}, describes_the_service, playback);
}

Outcome RealExecutor::play(const harness::Scenario& scenario, const harness::PlayOptions& options,
                           bool describes_the_service, harness::Playback& playback) {
  const bool has_a_file = plan_.service.is_a_file();
  const EndState simulated = simulate(scenario);
  Outcome outcome{.real = never_started(scenario), .service = plan_.service.path};
  playback.result = outcome.real.result;

  Session session(plan_, scenario, scenario.workload.size() + 1);
  RealWorld& real = session.real();
  real.interrupted = options.interrupted;
  session.keeps_logs = true;
  std::set<Service> stores;
  for (const Service store : {Service::redis, Service::database}) {
    if (has_a_file || uses(scenario, simulated.result.usage, store)) stores.insert(store);
  }
  if (!real.start(stores)) return outcome;
  // An order before the script would commit an offset, which the scenario may rule out.
  const bool tries_one_first = has_a_file && scenario.kafka.offsets_committed;
  if (tries_one_first) try_one_order(session, scenario);
  if (real.was_signalled()) return outcome;

  plan_.say("Playing the script");
  std::optional<harness::FaultPointRecorder> recorder;
  if (harness::FaultPointRecorder::is_needed_for(options))
    recorder.emplace(real.world, *real.processes, *real.injector, real.triggers, real.script,
                     options);
  if (real.redis.started()) stores.insert(Service::redis);
  if (real.database.started()) stores.insert(Service::database);
  PlayedCase played =
      play_and_describe(session,
                        {.scenario = scenario,
                         .patience = patience_for(scenario, stores, plan_.settle),
                         .first_owner = has_a_file ? first_owner_in(scenario) : std::nullopt},
                        outcome.description);
  playback.result = played.state.result;
  if (recorder) recorder->finish(playback);
  real.triggers.set_observer(nullptr);

  // A consumer that cannot read the records loses every order, and that is not the script's doing.
  const harness::RunResult& result = played.state.result;
  const bool saw_no_success = std::ranges::none_of(played.trace, [](const Trace::Entry& entry) {
    const auto* call = std::get_if<event::RealCallEnded>(&entry.event);
    return call != nullptr && !call->failed && is_handler_operation(call->operation);
  });
  const bool did_nothing = result.count(harness::Fate::lost) + result.valid_orders_set_aside > 0 &&
                           result.verdict == Verdict::violated && result.charges == 0 &&
                           (saw_no_success || !played.state.agree_with(simulated));
  if (did_nothing && !tries_one_first && !result.no_consumer_left) try_one_order(session, scenario);

  outcome.real = std::move(played.state);
  outcome.trace = std::move(played.trace);
  outcome.wrong_effects = std::move(played.wrong_effects);
  if (describes_the_service) outcome.simulated = simulated;
  session.keeps_logs = outcome.real.result.verdict != Verdict::safe ||
                       (describes_the_service && !outcome.real.agree_with(simulated));
  return outcome;
}

}  // namespace idemsim::live
