#include "reports/story/diagram.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::reports {
namespace {

using harness::FixedHost;
using sim::HostId;
using StepKind = Diagram::StepKind;

constexpr HostId kafka_host = harness::host_of(FixedHost::kafka);

struct Arrow {
  HostId from;
  HostId to;
  StepKind kind = StepKind::step;
};

// Gives each event its arrow. An arrow from a lane to the same lane is drawn as a note.
class Arrows {
 public:
  explicit Arrows(const harness::Scenario& scenario) : scenario_(scenario) {}

  template <class AnyEvent>
  Arrow operator()(const AnyEvent& e) const {
    if constexpr (requires { e.host; }) {
      return {lane_of(e.host), lane_of(e.host)};
    } else {
      return {kafka_host, kafka_host};
    }
  }
  Arrow operator()(const event::Delivered& e) const { return {kafka_host, e.host}; }
  Arrow operator()(const event::Positioned& e) const { return {kafka_host, e.host}; }
  Arrow operator()(const event::MemberRemoved& /*e*/) const { return {kafka_host, kafka_host}; }
  Arrow operator()(const event::OffsetCommitted& e) const {
    return {e.host, kafka_host, StepKind::commit};
  }
  Arrow operator()(const event::CommitFailed& e) const {
    return {e.host, kafka_host, StepKind::error};
  }
  Arrow operator()(const event::DeadLettered& e) const { return {e.host, kafka_host}; }
  Arrow operator()(const event::Relayed& e) const { return {lane_of(Service::database), e.host}; }
  Arrow operator()(const event::CallEnded& e) const { return {e.host, called(e.operation)}; }
  Arrow operator()(const event::CallFailed& e) const {
    return {e.host, called(e.operation), StepKind::error};
  }
  Arrow operator()(const event::RealCallEnded& e) const {
    return {e.host, called(e.operation), e.failed ? StepKind::error : StepKind::step};
  }
  Arrow operator()(const event::EffectHappened& e) const { return {e.host, called(e.operation)}; }
  Arrow operator()(const event::Published& e) const { return {lane_of(e.host), kafka_host}; }
  Arrow operator()(const event::KafkaTransactionEnded& /*e*/) const { return on(Service::kafka); }
  Arrow operator()(const event::RepeatDropped& e) const { return {e.host, called(e.operation)}; }
  Arrow operator()(const event::Refunded& e) const {
    return {e.host, called(Operation::refund), e.surplus ? StepKind::again : StepKind::step};
  }
  Arrow operator()(const event::InvariantBroken& /*e*/) const { return on(Service::database); }
  Arrow operator()(const event::Charged& e) const {
    return {e.host, called(Operation::charge), e.nth > 1 ? StepKind::again : StepKind::charge};
  }
  Arrow operator()(const event::ChargeReplayed& e) const {
    return {e.host, called(Operation::charge)};
  }
  Arrow operator()(const event::LockAwaited& e) const {
    return {e.host, lane_of(Service::database)};
  }
  Arrow operator()(const event::TransactionAbandoned& /*e*/) const { return on(Service::database); }
  Arrow operator()(const event::ChargeForgotten& /*e*/) const { return on(Service::database); }
  Arrow operator()(const event::StepFired& e) const {
    return fault_note(e.step, e.host, StepKind::fault);
  }
  Arrow operator()(const event::FaultEnded& e) const {
    return fault_note(e.step, e.host, StepKind::step);
  }

 private:
  static HostId lane_of(HostId host) { return harness::consumer_on(host) ? host : kafka_host; }
  static HostId lane_of(Service service) {
    return static_cast<HostId>(index(kafka_host) + index(service));
  }
  static Arrow on(Service service) { return {lane_of(service), lane_of(service)}; }
  HostId called(Operation operation) const {
    return lane_of(service_of(operation, scenario_.charge));
  }

  Arrow fault_note(std::uint32_t place, HostId target, StepKind kind) const {
    const harness::Step& step = scenario_.script[place];
    const bool on_a_consumer =
        harness::is_about_the_call(step.action) || harness::targets_a_consumer(step.action);
    const HostId lane = on_a_consumer ? lane_of(target) : lane_of(step.service);
    return {lane, lane, kind};
  }

  const harness::Scenario& scenario_;
};

// Kafka is on the left, then come the consumers, and then the services that they call.
std::vector<HostId> lanes_of(const std::vector<Arrow>& arrows) {
  std::set<std::pair<int, HostId>> used;
  for (const Arrow& arrow : arrows) {
    for (const HostId host : {arrow.from, arrow.to})
      used.emplace(host == kafka_host ? 0 : 2 - int{harness::consumer_on(host).has_value()}, host);
  }
  std::vector<HostId> lanes;
  lanes.reserve(used.size());
  for (const auto& [rank, host] : used) lanes.push_back(host);
  return lanes;
}

std::string name_of(const harness::Scenario& scenario, HostId lane) {
  if (const auto consumer = harness::consumer_on(lane)) return scenario.consumers[index(*consumer)];
  return std::string(harness::spellings("Kafka", "Redis", "Database", "Gateway")
                         .at(index(lane) - index(kafka_host)));
}

Diagram::ServerState state_of(const harness::Scenario& scenario, PaymentId order,
                              const std::set<Partition>& partitions,
                              const harness::OrderSnapshot& snapshot) {
  const auto name = [&scenario](harness::ConsumerId id) { return scenario.consumers[index(id)]; };
  Diagram::ServerState state;
  auto& [offsets, owners, keys, rows, ledger] = state;
  for (const Partition partition : partitions) {
    const auto& row = snapshot.group.rows[index(partition)];
    offsets.push_back(fmt::format("partition {}: committed {}, end {}", index(partition),
                                  row.committed ? std::to_string(index(*row.committed)) : "nothing",
                                  index(row.end)));
    owners.push_back(fmt::format(
        "partition {}: {}", index(partition),
        row.owner ? name(*row.owner)
                  : fmt::format("nobody ({})", harness::name_of(snapshot.group.state))));
  }
  for (const auto& [key, value, expires] : snapshot.keys) {
    keys.push_back(
        fmt::format("{} = {}{}", key, value,
                    expires ? ", until " + clock_time(expires->time_since_epoch()) : ""));
  }
  for (const auto& [table, key, fields, writer] : snapshot.rows) {
    std::string& line = rows.emplace_back(fmt::format("{} {}", table, key));
    for (const auto& [field, value] : fields.fields())
      line += fmt::format(", {} = {}", field, value);
    if (writer) line += fmt::format(" (not yet committed by {})", name(*writer));
  }
  const auto amount = static_cast<std::int64_t>(scenario.workload[order].amount);
  ledger.push_back(fmt::format("{}, {} in all", counted(snapshot.charges, "charge"),
                               money(Cents{amount * snapshot.charges})));
  if (snapshot.dead_letters > 0) ledger.push_back(counted(snapshot.dead_letters, "dead letter"));
  if (snapshot.parked) ledger.emplace_back("parked");
  return state;
}

// Marks the steps from a charge up to the offset commit that covers it. A charge that comes after
// the commit of its delivery is not marked, because a crash there would not redeliver the record.
void mark_uncommitted_charges(std::vector<Diagram::Step>& steps) {
  bool committed = false;
  bool uncommitted_charge = false;
  for (Diagram::Step& step : steps) {
    const bool is_charge = step.kind == StepKind::charge || step.kind == StepKind::again;
    const bool is_commit = step.kind == StepKind::commit;
    const bool is_delivery = !step.why.empty();
    if (is_charge && !committed) uncommitted_charge = true;
    step.in_window = uncommitted_charge;
    if (is_commit) uncommitted_charge = false;
    committed = is_commit || (committed && !is_delivery);
  }
}

}  // namespace

Diagram diagram_of(const harness::Scenario& scenario, PaymentId order,
                   const std::vector<Timeline::Row>& rows,
                   const std::vector<ObservedEvent>& events) {
  std::vector<Arrow> arrows;
  arrows.reserve(events.size());
  std::set<Partition> partitions;
  for (const ObservedEvent& observed : events) {
    arrows.push_back(std::visit(Arrows(scenario), observed.event));
    if (const auto* appended = std::get_if<event::Appended>(&observed.event))
      partitions.insert(appended->partition);
  }
  const std::vector<HostId> lanes = lanes_of(arrows);
  const auto place_of = [&lanes](HostId lane) {
    return static_cast<std::size_t>(std::ranges::find(lanes, lane) - lanes.begin());
  };

  Diagram diagram{.order = scenario.workload[order].id};
  for (const HostId lane : lanes) diagram.lanes.push_back(name_of(scenario, lane));
  std::size_t next = 0;
  for (const Timeline::Row& row : rows) {
    Diagram::Step step{.kind = StepKind::fold, .text = row.line.text};
    if (row.entry) {
      Diagram::ServerState state = state_of(scenario, order, partitions, events.at(next).snapshot);
      if (diagram.states.empty() || diagram.states.back() != state)
        diagram.states.push_back(std::move(state));
      const Arrow& arrow = arrows[next++];
      step.kind = arrow.kind;
      step.message = {.at = clock_time(row.at.time_since_epoch()),
                      .actor = row.line.actor,
                      .from = place_of(arrow.from),
                      .to = place_of(arrow.to)};
      if (!row.heading.empty()) step.why = row.heading + row.reason;
    }
    step.state = std::max<std::size_t>(diagram.states.size(), 1) - 1;
    diagram.steps.push_back(std::move(step));
  }
  mark_uncommitted_charges(diagram.steps);
  return diagram;
}

}  // namespace idemsim::reports
