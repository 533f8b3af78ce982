#include "tests/conformance/generated/real_player.hpp"

#include <iostream>

#include "base/input_error.hpp"
#include "harness/search/alphabet.hpp"
#include "live/executor/scenario_player.hpp"
#include "live/executor/simulation.hpp"
#include "live/service/order_ids.hpp"

namespace idemsim::conformance {

using namespace std::chrono_literals;

RealPlayer::RealPlayer(harness::Scenario world, const std::string& consumer, bool in_real_time)
    : world_(std::move(world)),
      plan_{.service = live::service_by_contract({consumer}),
            .in_real_time = in_real_time,
            .time_limit = 10min,
            .settle = 1s,
            .say = [](const std::string& news) {
              if (news.starts_with("The logs") || news.starts_with("Playing in real time"))
                std::cerr << news << '\n';
            }} {
  const Usage usage = live::simulate(world_).result.usage;
  for (const Service store : {Service::redis, Service::database}) {
    if (harness::uses(world_, usage, store)) stores_.insert(store);
  }
}

Payment RealPlayer::next_order() { return live::fresh_order(orders_++); }

// An order in each partition warms up a consumer that has just started, and waits out whatever the
// last script left behind, such as a client's back-off after an outage.
bool RealPlayer::handles_orders() {
  harness::Scenario scenario = world_;
  scenario.workload = {};
  for (int partition = 0; partition < world_.kafka.partitions; ++partition)
    scenario.workload.listed.emplace_back(next_order()).partition = Partition{partition};
  const live::PlayedCase played = session_->play(
      {.scenario = std::move(scenario), .patience = {.if_uncommitted = 8s, .if_lacking = 5s}});
  const harness::RunResult& result = played.state.result;
  return result.verdict == Verdict::safe && result.lag == 0 &&
         result.count(harness::Fate::charged_once) == result.orders;
}

bool RealPlayer::make_ready() {
  constexpr std::uint32_t room_for_orders = 2'000;
  const bool is_new = std::exchange(needs_new_servers_, false);
  if (is_new) {
    session_.emplace(plan_, world_, room_for_orders);
    if (!session_->real().start(stores_)) return false;
  }
  live::RealWorld& real = session_->real();
  const harness::ConsumerId spare{static_cast<std::uint32_t>(world_.members)};
  real.leave_the_group_for(host_of(spare));
  real.processes->crash(spare, std::nullopt, /*vanishes=*/false);
  real.processes->stop(spare);
  // With one transactional.id, the instances' first orders decide who fences whom. Those must be
  // the script's own, as they are in the simulator.
  if (world_.kafka.producer.shared_transactional_id) return session_->make_ready();
  // A consumer that has just started may be too slow for the first order's short timeouts.
  for (int tries = 0; tries < 2; ++tries) {
    if (!session_->make_ready()) return false;
    if (handles_orders()) return true;
    if (real.was_signalled()) return false;
  }
  if (is_new)
    throw InputError(world_.name + ": the consumer does not handle orders even with no fault");
  std::cerr << world_.name << ": the last script left the consumers unable to work\n";
  needs_new_servers_ = true;
  return make_ready();
}

std::optional<live::PlayedCase> RealPlayer::play(harness::Scenario scenario) {
  if (!make_ready()) return std::nullopt;
  for (Payment& order : scenario.workload.listed) {
    const Payment fresh = next_order();
    order.id = order.order_id = fresh.id;
    order.event_id = fresh.event_id;
  }
  const bool moves_leaders = world_.kafka.broker.count > 1 &&
                             std::ranges::count(scenario.script, harness::Action::crash_broker,
                                                &harness::Step::action) > 0;
  needs_new_servers_ = moves_leaders || world_.kafka.producer.shared_transactional_id;
  live::PlayedCase played = session_->play(
      {.scenario = scenario,
       .patience = live::patience_for(session_->real(), scenario, stores_, plan_.settle),
       .first_owner = live::first_owner_in(scenario)});
  if (session_->real().was_signalled()) return std::nullopt;
  return played;
}

}  // namespace idemsim::conformance
