#include "reports/story/diagram.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/step_notes.hpp"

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
  Arrow operator()(const event::LuaError& /*e*/) const { return on(Service::database); }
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

const SeenGroup& group_of(std::uint32_t listener, const ObservedEvent& observed) {
  static const SeenGroup unseen;
  const auto found = observed.groups.find(listener);
  return found != observed.groups.end() ? found->second : unseen;
}

// While the group rebalances, the broker names no owner, but the old one goes on working.
std::string owner_of(const harness::Scenario& scenario, Partition partition,
                     const ObservedEvent& observed) {
  const harness::GroupSnapshot& group = observed.snapshot.group;
  const std::optional<harness::ConsumerId> owner = group.rows[index(partition)].owner;
  std::vector<std::string_view> others;
  for (const auto& [held, holder] : group_of(0, observed).holders) {
    if (held == partition && holder != owner)
      others.emplace_back(scenario.consumers[index(holder)]);
  }
  if (owner && others.empty()) return scenario.consumers[index(*owner)];
  if (owner) {
    return fmt::format("{}, but {} has not given it up", scenario.consumers[index(*owner)],
                       fmt::join(others, " and "));
  }
  if (others.empty()) return fmt::format("nobody (the group is {})", harness::name_of(group.state));
  return fmt::format("{}, which has not given it up (the group is {})", fmt::join(others, " and "),
                     harness::name_of(group.state));
}

// The partitions in which the order is, each with the listener that reads it.
class Whereabouts {
 public:
  Whereabouts(const harness::Scenario& scenario, const std::vector<ObservedEvent>& events)
      : scenario_(scenario) {
    for (const ObservedEvent& observed : events) {
      const Trace::Entry& entry = observed.entry;
      const auto* appended = get_if<event::Appended>(&entry.event);
      if (appended != nullptr && entry.scope == 0) first_.insert(appended->partition);
      const auto* delivered = get_if<event::Delivered>(&entry.event);
      if (delivered != nullptr && entry.scope != 0)
        later_.try_emplace({entry.scope, delivered->partition}, entry.at);
    }
    if (!later_.empty()) listeners_ = harness::pipeline_of(scenario).listeners;
  }

  // A later listener is shown from its first delivery of the order.
  void describe(const ObservedEvent& observed, Diagram::ServerState& state) const {
    for (const Partition partition : first_) {
      const auto& row = observed.snapshot.group.rows[index(partition)];
      const std::string name = name_of_partition(0, partition);
      state.offsets.push_back(fmt::format(
          "{}: committed {}, end {}", name,
          row.committed ? std::to_string(index(*row.committed)) : "nothing", index(row.end)));
      state.owners.push_back(fmt::format("{}: {}", name, owner_of(scenario_, partition, observed)));
    }
    for (const auto& [place, since] : later_) {
      if (since <= observed.entry.at) describe_later(place.first, place.second, observed, state);
    }
  }

 private:
  // The topic is named only if there are several.
  std::string name_of_partition(std::uint32_t listener, Partition partition) const {
    return fmt::format("{}partition {}", later_.empty() ? "" : listeners_.at(listener).topic + ", ",
                       index(partition));
  }

  void describe_later(std::uint32_t listener, Partition partition, const ObservedEvent& observed,
                      Diagram::ServerState& state) const {
    const SeenGroup& group = group_of(listener, observed);
    const std::string name = name_of_partition(listener, partition);
    const auto committed = group.committed.find(partition);
    state.offsets.push_back(committed == group.committed.end()
                                ? name + ": no commit yet"
                                : fmt::format("{}: committed {}", name, index(committed->second)));
    std::vector<std::string_view> holders;
    for (const auto& [held, holder] : group.holders) {
      if (held == partition) holders.emplace_back(scenario_.consumers[index(holder)]);
    }
    if (holders.empty()) holders.emplace_back("nobody");
    state.owners.push_back(fmt::format("{}: {}", name, fmt::join(holders, " and ")));
  }

  const harness::Scenario& scenario_;
  std::set<Partition> first_;
  std::map<std::pair<std::uint32_t, Partition>, Time> later_;
  std::vector<kafka::Settings> listeners_;
};

Diagram::ServerState state_of(const harness::Scenario& scenario, PaymentId order,
                              const Whereabouts& whereabouts, const ObservedEvent& observed) {
  const harness::OrderSnapshot& snapshot = observed.snapshot;
  const auto name = [&scenario](harness::ConsumerId id) { return scenario.consumers[index(id)]; };
  Diagram::ServerState state;
  whereabouts.describe(observed, state);
  auto& [offsets, owners, keys, rows, ledger] = state;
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

class DiagramBuilder {
 public:
  DiagramBuilder(const harness::Scenario& scenario, PaymentId order,
                 const std::vector<ObservedEvent>& events)
      : scenario_(scenario),
        order_(order),
        diagram_{.order = scenario.workload[order].id},
        whereabouts_(scenario, events) {
    std::vector<Arrow> arrows;
    arrows.reserve(events.size());
    for (const ObservedEvent& observed : events)
      arrows.push_back(visit(Arrows(scenario), observed.entry.event));
    lanes_ = lanes_of(arrows);
    for (const HostId lane : lanes_) diagram_.lanes.push_back(name_of(scenario, lane));
  }

  void add_event(const Timeline::Row& row, const ObservedEvent& observed) {
    add_expiries_before(observed);
    const Trace::Entry& entry = observed.entry;
    const Arrow arrow = visit(Arrows(scenario_), entry.event);
    if (row.is_of_another_order) steps_of_other_orders_.insert(diagram_.steps.size());
    add({.kind =
             row.is_of_another_order && arrow.kind != StepKind::error ? StepKind::step : arrow.kind,
         .text = row.line.text,
         .message = message(row.at, row.line.actor, arrow),
         .why = row.heading + row.reason,
         .line = entry.source == 0 ? entry.line : 0},
        observed, &entry);
  }

  /// `last` is null if the events that the row stands for are not known.
  void add_fold(const Timeline::Row& row, const ObservedEvent* last) {
    add({.kind = StepKind::fold, .text = row.line.text}, last != nullptr ? *last : latest_,
        nullptr);
  }

  Diagram finish(std::optional<Violation> violation,
                 const std::optional<harness::HarmfulCall>& harm) && {
    mark_uncommitted_charges(diagram_.steps);
    std::vector<const Trace::Entry*> own = entries_;
    for (const std::size_t step : steps_of_other_orders_) own[step] = nullptr;
    add_notes(diagram_.steps, own, scenario_, violation);
    if (harm) mark_the_harmful_call(diagram_.steps, entries_, *harm);
    return std::move(diagram_);
  }

 private:
  Diagram::Message message(Time at, std::string actor, const Arrow& arrow) const {
    const auto place_of = [this](HostId lane) {
      return static_cast<std::size_t>(std::ranges::find(lanes_, lane) - lanes_.begin());
    };
    return {.at = clock_time(at.time_since_epoch()),
            .actor = std::move(actor),
            .from = place_of(arrow.from),
            .to = place_of(arrow.to)};
  }

  void add(Diagram::Step step, ObservedEvent observed, const Trace::Entry* entry) {
    Diagram::ServerState state = state_of(scenario_, order_, whereabouts_, observed);
    if (diagram_.states.empty() || diagram_.states.back() != state)
      diagram_.states.push_back(std::move(state));
    step.state = diagram_.states.size() - 1;
    step.time = observed.entry.at;
    diagram_.steps.push_back(std::move(step));
    entries_.push_back(entry);
    latest_ = std::move(observed);
  }

  // A key expires without an event, so the expiry is read from the states before and after it.
  void add_expiries_before(const ObservedEvent& next) {
    using Key = harness::OrderSnapshot::Key;
    const HostId redis = harness::host_of(FixedHost::redis);
    if (std::ranges::count(lanes_, redis) == 0) return;
    std::vector<Key> expired = latest_.snapshot.keys;
    std::erase_if(expired, [&next](const Key& key) {
      return !key.expires || *key.expires > next.entry.at ||
             std::ranges::count(next.snapshot.keys, key.name, &Key::name) > 0;
    });
    std::ranges::sort(expired, {},
                      [](const Key& key) { return std::pair(*key.expires, key.name); });
    for (const Key& key : expired) {
      ObservedEvent after = latest_;
      after.entry.at = *key.expires;
      std::erase_if(after.snapshot.keys, [&key](const Key& held) { return held.name == key.name; });
      add({.text = fmt::format("deletes the key {}, whose TTL has run out", key.name),
           .message = message(*key.expires, "redis", {redis, redis})},
          std::move(after), nullptr);
    }
  }

  const harness::Scenario& scenario_;
  PaymentId order_;
  Diagram diagram_;
  Whereabouts whereabouts_;
  std::vector<HostId> lanes_;
  /// For each step, the event behind it, or null.
  std::vector<const Trace::Entry*> entries_;
  std::set<std::size_t> steps_of_other_orders_;
  ObservedEvent latest_;
};

}  // namespace

Diagram diagram_of(const harness::Scenario& scenario, PaymentId order,
                   const std::vector<Timeline::Row>& rows, const std::vector<ObservedEvent>& events,
                   std::optional<Violation> violation,
                   const std::optional<harness::HarmfulCall>& harm) {
  DiagramBuilder builder(scenario, order, events);
  std::size_t next = 0;
  for (const Timeline::Row& row : rows) {
    if (row.entry) {
      builder.add_event(row, events.at(next++));
    } else {
      builder.add_fold(row, row.last_folded ? &events.at(next++) : nullptr);
    }
  }
  return std::move(builder).finish(violation, harm);
}

}  // namespace idemsim::reports
