#include "live/executor/real_service_executor.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "live/executor/case_verdict.hpp"

namespace idemsim::live {
namespace {

constexpr std::uint32_t most_searched_orders = 50'000;
// Confirmations, and the orders between cases, need room too.
constexpr std::uint32_t orders_in_reserve = 5'000;

}  // namespace

RealServiceExecutor::RealServiceExecutor(const Plan& plan, const harness::Scenario& world)
    : session_(plan, world, most_searched_orders), player_(session_, world) {}

std::optional<Baseline> RealServiceExecutor::start() {
  LineAgent& line_agent = real_.line_agent.emplace(real_.workspace.folder("lines"));
  if (!real_.start({Service::redis, Service::database})) return std::nullopt;
  line_agent.note_the_end_of_start_up();
  std::optional<Baseline> baseline = player_.play_baseline();
  if (baseline) session_timeout_ = baseline->session_timeout;
  return baseline;
}

bool RealServiceExecutor::has_orders_left() const {
  return real_.orders_added() + orders_in_reserve <= most_searched_orders;
}

// No case may be open. Returns false if it is interrupted.
bool RealServiceExecutor::get_ready_for(const PlannedCase& planned) {
  const bool had_after_effects = std::exchange(has_after_effects_, false);
  if (real_.is_interrupted()) return false;
  if (planned.needs_new_instances) return player_.start_afresh();
  return had_after_effects ? player_.clear_after_effects() : session_.make_ready();
}

bool RealServiceExecutor::begin(const PlannedCase& planned) {
  const auto free_partition = [&] {
    return player_.must_be_alone(planned) || !has_orders_left() ? std::nullopt
                                                                : session_.free_partition();
  };
  while (!begun_.empty()) {
    if (begun_.front().summary) return false;
    if (const std::optional<Partition> partition = free_partition()) {
      begin_in(*partition, planned);
      return true;
    }
    wait_for_a_case([&] { return free_partition().has_value(); });
  }
  if (has_orders_left() && get_ready_for(planned)) {
    begin_in(Partition{0}, planned);
  } else {
    begun_.push_back({planned, next_number_++, CaseSummary{.interrupted = true}});
  }
  return true;
}

void RealServiceExecutor::begin_in(Partition partition, const PlannedCase& planned) {
  Case quick = player_.quick_case(planned, partition);
  quick.number = next_number_++;
  begun_.push_back({planned, quick.number});
  session_.begin(std::move(quick));
}

void RealServiceExecutor::wait_for_a_case(const std::function<bool()>& is_enough) {
  for (PlayedCase& played : session_.wait(is_enough)) {
    Begun& begun = *std::ranges::find(begun_, played.played.number, &Begun::number);
    begun.summary = sum_up(begun.planned, std::move(played), session_timeout_);
  }
}

CaseSummary RealServiceExecutor::finish() {
  while (!begun_.front().summary) wait_for_a_case();
  CaseSummary summary = std::move(*begun_.front().summary);
  begun_.pop_front();
  return summary;
}

CaseSummary RealServiceExecutor::play_again(const PlannedCase& planned, Attempt attempt) {
  while (session_.has_open_cases()) wait_for_a_case();
  const bool confirms = attempt == Attempt::confirmation;
  // A fault may have missed because an instance had just started, and made other calls for its
  // first order.
  has_after_effects_ = true;
  if (!get_ready_for(planned)) return {.interrupted = true};

  Case again = attempt == Attempt::alone
                   ? player_.quick_case(planned)
                   : player_.full_case(planned, real_.plan.settle + planned.extra_settle);
  again.is_alone = true;
  again.reads_the_log = confirms;
  again.call_to_hold = planned.call_to_hold;
  again.trial_change = planned.trial_change;
  // A pause that is confirmed need not lead to a takeover, since its harm is known already.
  CaseSummary summary = sum_up(planned, session_.play(std::move(again)),
                               confirms ? Duration::max() : session_timeout_);
  has_after_effects_ |= confirms;
  if (confirms) session_.make_ready();
  return summary;
}

CaseSummary RealServiceExecutor::sum_up(const PlannedCase& planned, PlayedCase played,
                                        Duration session_timeout) {
  // An order can also find a connection closed that has been idle for long.
  has_after_effects_ |=
      planned.needs_new_instances || played.has_left_a_call_hanging || !played.leaps.empty() ||
      std::ranges::count(planned.script, harness::Action::outage, &harness::Step::action) > 0;
  CaseSummary summary = summary_of(planned, played, session_timeout);
  summary.interrupted = played.state.result.ending == harness::Ending::interrupted &&
                        (real_.is_interrupted() || summary.unjudged.empty());
  summary.unmatched_requests = real_.observer.unmatched_requests;
  summary.unclear_effects = real_.observer.unclear_effects;
  summary.calls = real_.observer.calls.all();
  if (!played.has_left_a_call_hanging)
    ended_.push_back({planned, summary.harms, played.first_order});
  summary.played = std::make_shared<const PlayedCase>(std::move(played));
  return summary;
}

Unexplained RealServiceExecutor::unexplained() const {
  return {player_.harms_between_cases, real_.observer.unmatched_requests,
          real_.observer.unclear_effects};
}

std::vector<SourceLine> RealServiceExecutor::unreached_lines() const {
  return real_.line_agent ? real_.line_agent->unreached_lines() : std::vector<SourceLine>();
}

void RealServiceExecutor::resume_from(const CaseSummary& stored) {
  TrafficObserver& observer = real_.observer;
  observer.unmatched_requests.insert(stored.unmatched_requests.begin(),
                                     stored.unmatched_requests.end());
  observer.unclear_effects.insert(stored.unclear_effects.begin(), stored.unclear_effects.end());
  observer.calls.merge(stored.calls);
}

std::vector<SeenPoint> RealServiceExecutor::watch_an_order(Duration wait) {
  has_after_effects_ = false;
  if (!player_.clear_after_effects()) return {};
  return player_.watch_an_order(wait).points;
}

bool RealServiceExecutor::has_caught_up_with(const PlayedCase& played) {
  for (std::uint32_t place = 0; place < played.played.scenario.workload.size(); ++place) {
    const PaymentId order{played.first_order + place};
    const Ledger::Account& account = real_.world.ledger[order];
    const bool needs_its_effects =
        real_.scenario.is_valid(order) && !account.parked && account.dead_letters == 0;
    if (needs_its_effects && !wrong_effects_of(real_, order, /*only_missing=*/true).empty())
      return false;
  }
  return true;
}

std::vector<LateRepeat> RealServiceExecutor::late_repeats(bool may_wait) {
  std::vector<LateRepeat> late;
  for (const auto& [planned, known, first_order] : std::exchange(ended_, {})) {
    std::set<PaymentId> orders;
    for (std::uint32_t place = 0; place < planned.orders(); ++place)
      orders.insert(PaymentId{first_order + place});
    std::set<Harm> harms = repeats_of(orders, may_wait);
    for (const Harm& harm : known) harms.erase(harm);
    if (!harms.empty()) late.push_back({planned, {harms.begin(), harms.end()}});
  }
  player_.harms_between_cases.merge(repeats_of(player_.orders_without_a_fault, may_wait));
  return late;
}

std::set<Harm> RealServiceExecutor::repeats_of(const std::set<PaymentId>& orders, bool may_wait) {
  const Time limit = real_.world.now() + std::chrono::seconds(90);
  const auto are_counted = [&] {
    if (real_.count_effects(orders)) return true;
    if (real_.world.now() < limit) return false;
    throw InputError("the effects cannot be counted, since a consumer keeps a table locked");
  };
  if (may_wait) real_.wait_until(are_counted);
  std::set<Harm> harms;
  for (const PaymentId order : orders) {
    for (const WrongEffect& wrong : wrong_effects_of(real_, order, /*only_missing=*/false)) {
      if (wrong.count == 0) continue;
      harms.insert(wrong.name == "charge" ? Harm{Violation::double_charge}
                                          : Harm{Violation::repeated_effect, wrong.name});
    }
  }
  return harms;
}

}  // namespace idemsim::live
