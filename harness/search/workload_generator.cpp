#include "harness/search/workload_generator.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "harness/search/scenario_edits.hpp"
#include "harness/spec/pipeline.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr Cents usual_amount{4999};
constexpr std::int64_t largest_amount = 2'000'000'000;
// The world "backlog" has more orders than this.
constexpr std::int64_t most_orders = 1000;
// A failure is played again in full, with every run of every job since the start.
constexpr int most_runs_of_a_job = 20'000;

// Adds a member to the first application's group.
void add_member(Scenario& world) {
  std::string name = "A";
  while (std::ranges::count(world.consumers, name) > 0 && name != "Z") ++name.front();
  if (std::ranges::count(world.consumers, name) > 0) return;
  if (world.relay && index(*world.relay) >= world.members)
    world.relay = static_cast<ConsumerId>(index(*world.relay) + 1);
  world.consumers.insert(world.consumers.begin() + static_cast<std::ptrdiff_t>(world.members++),
                         name);
}

}  // namespace

WorkloadGenerator::WorkloadGenerator(const Scenario& world, const SearchPlan& plan,
                                     sim::Draws& draws)
    : world_(world),
      plan_(plan),
      draws_(draws),
      payload_(pipeline_of(world).payload()),
      latest_start_(days(366)),
      longest_span_(days(100)) {
  std::set<std::int64_t> numbers;
  for (std::uint32_t application = 0; application <= world.applications.size(); ++application) {
    const strategies::Program& program = *world.strategy_of(application).program;
    numbers.insert(program.numbers.upper_bound(1), program.numbers.lower_bound(largest_amount));
    for (const strategies::Program::Job& job : program.jobs) {
      periods_.push_back(job.period);
      if (job.period < latest_start_ / most_runs_of_a_job)
        latest_start_ = job.period * most_runs_of_a_job;
    }
  }
  longest_span_ = std::min(longest_span_, latest_start_);
  numbers_.assign(numbers.begin(), numbers.end());
  counts_.assign(numbers.begin(), numbers.upper_bound(most_orders));
}

bool WorkloadGenerator::allows(Action action, std::optional<Service> service) const {
  const FaultKind wanted{action, service};
  return (plan_.faults & fault_kinds_where([wanted](FaultKind kind) { return kind == wanted; }))
      .any();
}

Cents WorkloadGenerator::choose_amount() {
  if (numbers_.empty() || draws_.one_in(3)) {
    const std::uint64_t bound = std::uint64_t{1} << draws_.below(31);
    return Cents{1 + static_cast<std::int64_t>(draws_.below(bound))};
  }
  // One order reaches the number, or it takes two or three.
  const std::int64_t number = draws_.one_of(numbers_);
  return Cents{draws_.one_of(
      std::array{number - 1, number, number + 1, number / 2, number / 2 + 1, number / 3 + 1})};
}

Row WorkloadGenerator::choose_value() {
  Row value;
  for (const HandlerSet::PayloadField& field : payload_)
    value.set(field.name, draws_.one_of(field.values));
  return value;
}

WorkloadGenerator::Style WorkloadGenerator::choose_style(const Usage& usage) {
  Style style{.limits = periods_};
  for (const auto& [length, limit] : usage.limits)
    style.limits.insert(style.limits.end(), limit == Limit::set_by_handler ? 2 : 1, length);
  for (const std::int64_t number : numbers_) {
    if (number >= 1000) style.limits.emplace_back(std::chrono::milliseconds(number));
  }
  for (std::uint64_t gaps = 1 + draws_.below(3); gaps > 0; --gaps)
    style.gaps.push_back(static_cast<Gap>(draws_.below(index(Gap::at_a_limit) + 1)));
  if (draws_.one_in(2)) style.ids = static_cast<Ids>(draws_.below(index(Ids::evenly_spaced) + 1));
  style.id_step = numbers_.empty() || draws_.one_in(2)
                      ? draws_.one_of(std::array<std::uint64_t, 4>{10, 1000, 65'536, 1ULL << 32U})
                      : static_cast<std::uint64_t>(draws_.one_of(numbers_));
  if (draws_.one_in(2)) style.amounts.push_back(usual_amount);
  for (std::uint64_t more = draws_.below(3); more > 0; --more)
    style.amounts.push_back(choose_amount());
  if (style.amounts.empty()) style.amounts.push_back(choose_amount());
  for (std::uint64_t values = 1 + draws_.below(3); values > 0; --values)
    style.values.push_back(choose_value());
  if (draws_.one_in(5)) style.shared_keys = 1 + draws_.below(2);
  style.chooses_partitions = draws_.one_in(3);
  style.has_declined_cards = world_.charge == ChargeKind::gateway && draws_.one_in(4);
  style.has_malformed_records = draws_.one_in(8);
  style.has_second_payments = plan_.has_second_payments && draws_.one_in(2);
  style.has_cancellations =
      plan_.has_cancellations && !style.has_second_payments && !draws_.one_in(4);
  return style;
}

std::uint64_t WorkloadGenerator::choose_count() {
  const std::uint64_t size = draws_.below(16);
  if (size < 5) return 1 + draws_.below(2);
  if (size < 11) return 3 + draws_.below(3);
  if (size < 13) return 6 + draws_.below(10);
  if (counts_.empty()) return size == 15 ? 16 + draws_.below(32) : 2;
  // A little more than a number in the handler, which may be a cap or the size of a batch. A large
  // count costs as much as many small ones, so it is taken less often.
  const auto count = static_cast<std::uint64_t>(draws_.one_of(counts_));
  return draws_.below(count) < 120 ? count + 1 + draws_.below(count / 4 + 3) : 2;
}

Duration WorkloadGenerator::short_time() {
  const std::uint64_t bound = std::uint64_t{2} << draws_.below(11);
  return 1ms * static_cast<std::int64_t>(draws_.below(bound));
}

// Just before the clock or the calendar turns over, or a job first runs.
Time WorkloadGenerator::choose_start() {
  std::vector<Duration> boundaries{1min, 1h, days(1), days(7), days(30), days(31), days(365)};
  std::erase_if(boundaries, [this](Duration boundary) { return boundary > latest_start_; });
  if (!periods_.empty() && (boundaries.empty() || draws_.one_in(2))) boundaries = periods_;
  if (draws_.one_in(2)) return Time(1s);
  const Duration boundary = draws_.one_of(boundaries);
  return Time(boundary > latest_start_ ? 1s : boundary - std::min(boundary, short_time()));
}

Duration WorkloadGenerator::choose_gap(const Style& style) {
  const auto up_to = [this](Duration unit, std::uint64_t most) {
    return unit * static_cast<std::int64_t>(1 + draws_.below(most));
  };
  switch (draws_.one_of(style.gaps)) {
    case Gap::none:
      break;
    case Gap::within_a_call:
      return up_to(1ms, 5);
    case Gap::within_a_delivery:
      return up_to(5ms, 60);
    case Gap::seconds:
      return up_to(1s, 90);
    case Gap::hours:
      return up_to(5min, std::uint64_t{2} << draws_.below(10));
    case Gap::at_a_limit: {
      if (style.limits.empty()) break;
      const Duration limit = draws_.one_of(style.limits);
      // A job acts on a limit only when it next runs.
      if (!periods_.empty() && draws_.one_in(2)) return limit + 2 * draws_.one_of(periods_);
      const Duration margin = std::min(limit, short_time());
      return draws_.one_in(2) ? limit + margin : limit - margin;
    }
  }
  return {};
}

Time WorkloadGenerator::within_the_span(Time at, const Workload& workload) const {
  if (workload.listed.empty()) return at;
  const Time first = workload.first_arrival();
  const Time last = workload.last_arrival();
  if (at > first + longest_span_) return last;
  return at < Time() || at + longest_span_ < last ? first : at;
}

std::string WorkloadGenerator::unused_id(const Style& style, const Workload& workload) {
  for (std::uint64_t place = workload.listed.size();; ++place) {
    std::string id;
    switch (style.ids) {
      case Ids::rising:
        id = std::to_string(place + 1);
        break;
      case Ids::falling:
        id = std::to_string(10'001 - place);
        break;
      case Ids::scattered:
        id = std::to_string(draws_.below(100'000));
        break;
      case Ids::uuids:
        id = sim::uuid_from(draws_.bits());
        break;
      case Ids::long_prefix:
        id = fmt::format("ORDER-EU-WEST-SHOP-2031-{:012}", place + 1);
        break;
      case Ids::evenly_spaced:
        id = std::to_string(7 + place * style.id_step);
        break;
    }
    if (workload.listed.empty() || !workload.find(id)) return id;
  }
}

void WorkloadGenerator::add_payment(const Style& style, Time at, Scenario& world) {
  Workload& workload = world.workload;
  Payment payment{.id = unused_id(style, workload), .at = within_the_span(at, workload)};
  payment.order_id = payment.id;
  payment.event_id = default_event_id(payment.id);
  payment.amount = draws_.one_of(style.amounts);
  payment.value = draws_.one_of(style.values);
  if (style.shared_keys > 0)
    payment.key = fmt::format("customer-{}", 1 + draws_.below(style.shared_keys));
  if (style.chooses_partitions)
    payment.partition = static_cast<Partition>(draws_.below(world.kafka.partitions));
  // The first is always valid, so that the workload tests something.
  if (!workload.listed.empty()) {
    payment.declined = style.has_declined_cards && draws_.one_in(3);
    payment.malformed = style.has_malformed_records && !payment.declined && draws_.one_in(3);
    const bool has_only_payments =
        std::ranges::none_of(workload.listed, &Payment::is_a_cancellation);
    if (style.has_second_payments && has_only_payments && draws_.one_in(2))
      payment.order_id = draws_.one_of(workload.listed).order_id;
  }
  workload.listed.push_back(std::move(payment));
}

// It comes before its payment, with it or after it, and may be on another partition.
void WorkloadGenerator::add_cancellation(const Style& style, Payment payment, Scenario& world) {
  Workload& workload = world.workload;
  const auto is_another_payment_for_it = [&payment](const Payment& other) {
    return other.order_id == payment.order_id && other.id != payment.id && other.type.empty();
  };
  if (payment.malformed || !payment.type.empty() ||
      std::ranges::any_of(workload.listed, is_another_payment_for_it))
    return;
  // How late it comes has little to do with how close together the orders are.
  Style own = style;
  if (draws_.one_in(2))
    own.gaps = {Gap::within_a_delivery, Gap::hours, Gap::at_a_limit, Gap::at_a_limit};
  const Duration gap = choose_gap(own);
  payment.at =
      within_the_span(draws_.one_in(3) ? payment.at - gap - 1ms : payment.at + gap, workload);
  payment.id = unused_id(style, workload);
  payment.event_id = default_event_id(payment.id);
  payment.type = "cancellation";
  payment.declined = false;
  if (style.chooses_partitions)
    payment.partition = static_cast<Partition>(draws_.below(world.kafka.partitions));
  workload.listed.push_back(std::move(payment));
}

// A copy that a step sends counts as a fault, and so excuses a handler that parks it.
void WorkloadGenerator::add_a_duplicate(const Style& style, Scenario& world) {
  const auto record = static_cast<PaymentId>(draws_.below(world.workload.size()));
  const Duration gap = std::min(choose_gap(style), longest_short_fault());
  world.script.push_back({.at = world.workload.time_of(record) + gap,
                          .action = Action::resend,
                          .order = record,
                          .new_event_id = draws_.one_in(2)});
}

Duration WorkloadGenerator::longest_short_fault() const {
  return std::min(plan_.longest.value_or(short_fault), short_fault);
}

// Each call still ends within its timeout, but a poll or a lease may not.
void WorkloadGenerator::add_a_slow_server(const Usage& usage, Scenario& world) {
  const Service service =
      draws_.one_of(std::array{Service::gateway, Service::database, Service::redis});
  if (!uses(world, usage, service) || !allows(Action::delay, service)) return;
  Timeout timeout = world.redis.timeout;
  if (service == Service::gateway) timeout = world.gateway.timeout;
  if (service == Service::database) timeout = world.database.timeout;
  const Duration longest = longest_short_fault();
  const Duration latency = draws_.one_of(std::array<Duration, 4>{50ms, 500ms, 4s, 25s});
  if (latency >= std::min(timeout.value_or(longest), longest)) return;
  world.script.push_back({.at = world.workload.first_arrival(),
                          .action = Action::slow,
                          .duration = longest,
                          .service = service,
                          .latency = sim::Latency::fixed(latency)});
}

void WorkloadGenerator::choose_members(Scenario& world) {
  const std::uint64_t change = draws_.below(4);
  if (change == 0) add_member(world);
  if (change == 1 && world.members > 1) world = without_member(std::move(world), 1);
}

Scenario WorkloadGenerator::generate(const Usage& usage) {
  Style style = choose_style(usage);
  Scenario world = world_;
  world.workload = {};
  world.seed = 1 + draws_.below(1'000'000);
  world.kafka.partitions = draws_.one_of(std::array{1, 2, 2, 3, 4, 6});
  choose_members(world);
  const std::uint64_t count = choose_count();
  // Many orders matter most when they contend.
  if (count > 5 && draws_.one_in(2)) style.gaps = {Gap::none, Gap::within_a_call};
  Time at = choose_start();
  for (std::uint64_t added = 0; added < count; ++added) {
    add_payment(style, at, world);
    at = world.workload.listed.back().at + choose_gap(style);
  }
  for (std::uint64_t payment = 0; style.has_cancellations && payment < count; ++payment) {
    if (payment > 0 && draws_.one_in(2)) continue;
    add_cancellation(style, world.workload.listed[payment], world);
    if (draws_.one_in(6)) add_cancellation(style, world.workload.listed[payment], world);
  }
  if (allows(Action::resend) && draws_.one_in(4)) {
    for (std::uint64_t copies = 1 + draws_.below(3); copies > 0; --copies)
      add_a_duplicate(style, world);
  }
  if (draws_.one_in(6)) add_a_slow_server(usage, world);
  return world;
}

Scenario WorkloadGenerator::mutate(Scenario world, const Usage& usage) {
  Style style = choose_style(usage);
  std::vector<Payment>& records = world.workload.listed;
  const auto chosen = static_cast<std::size_t>(draws_.below(records.size()));
  const Payment record = records[chosen];
  const Duration gap = choose_gap(style);
  world.seed = 1 + draws_.below(1'000'000);
  switch (draws_.below(4)) {
    case 0:
      // The steps have their times from the records.
      world.script.clear();
      records[chosen].at =
          within_the_span(draws_.one_in(2) ? record.at + gap : record.at - gap, world.workload);
      break;
    case 1:
      // The same record as the one that did something new, but for another order.
      style.amounts = {record.amount};
      style.values = {record.value};
      [[fallthrough]];
    case 2:
      add_payment(style, record.at + gap, world);
      break;
    default:
      if (plan_.has_cancellations) add_cancellation(style, record, world);
  }
  return world;
}

}  // namespace idemsim::harness
