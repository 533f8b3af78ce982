#include "reports/story/diagram.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::reports {
namespace {

using harness::FixedHost;
using sim::HostId;

constexpr HostId kafka_host = harness::host_of(FixedHost::kafka);

struct Arrow {
  HostId from;
  HostId to;
  std::string_view kind = "step";
};

// An arrow from a lane to itself is a note on that lane.
class Arrows {
 public:
  explicit Arrows(const harness::Scenario& scenario) : scenario_(scenario) {}

  template <class Kind>
  Arrow operator()(const Kind& e) const {
    if constexpr (requires { e.host; }) {
      return {lane_of(e.host), lane_of(e.host)};
    } else {
      return {kafka_host, kafka_host};
    }
  }
  Arrow operator()(const event::Delivered& e) const { return {kafka_host, e.host}; }
  Arrow operator()(const event::Positioned& e) const { return {kafka_host, e.host}; }
  Arrow operator()(const event::MemberRemoved& /*e*/) const { return {kafka_host, kafka_host}; }
  Arrow operator()(const event::OffsetCommitted& e) const { return {e.host, kafka_host, "commit"}; }
  Arrow operator()(const event::CommitFailed& e) const { return {e.host, kafka_host, "error"}; }
  Arrow operator()(const event::DeadLettered& e) const { return {e.host, kafka_host}; }
  Arrow operator()(const event::Relayed& e) const { return {lane_of(Service::database), e.host}; }
  Arrow operator()(const event::CallEnded& e) const { return {e.host, called(e.operation)}; }
  Arrow operator()(const event::CallFailed& e) const {
    return {e.host, called(e.operation), "error"};
  }
  Arrow operator()(const event::Charged& e) const {
    return {e.host, called(Operation::charge), e.nth > 1 ? "again" : "charge"};
  }
  Arrow operator()(const event::ChargeReplayed& e) const {
    return {e.host, called(Operation::charge)};
  }
  Arrow operator()(const event::LockAwaited& e) const {
    return {e.host, lane_of(Service::database)};
  }
  Arrow operator()(const event::TransactionAbandoned& /*e*/) const { return on(Service::database); }
  Arrow operator()(const event::ChargeForgotten& /*e*/) const { return on(Service::database); }
  Arrow operator()(const event::StepFired& e) const { return struck(e.step, e.host, "fault"); }
  Arrow operator()(const event::FaultEnded& e) const { return struck(e.step, e.host, "step"); }

 private:
  static HostId lane_of(HostId host) { return harness::consumer_on(host) ? host : kafka_host; }
  static HostId lane_of(Service service) {
    return static_cast<HostId>(index(kafka_host) + index(service));
  }
  static Arrow on(Service service) { return {lane_of(service), lane_of(service)}; }
  HostId called(Operation operation) const {
    return lane_of(service_of(operation, scenario_.charge));
  }

  Arrow struck(std::uint32_t place, HostId target, std::string_view kind) const {
    const harness::Step& step = scenario_.script[place];
    const bool on_a_consumer =
        harness::is_about_the_call(step.action) || harness::targets_a_consumer(step.action);
    const HostId lane = on_a_consumer ? lane_of(target) : lane_of(step.service);
    return {lane, lane, kind};
  }

  const harness::Scenario& scenario_;
};

// Kafka, the consumers, and then what they call.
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

// Offsets, owners, Redis, rows and the ledger, each as lines of text.
Json state_of(const harness::Scenario& scenario, PaymentId order,
              const std::set<Partition>& partitions, const harness::OrderSnapshot& glimpse) {
  const auto name = [&scenario](harness::ConsumerId id) { return scenario.consumers[index(id)]; };
  std::array<std::vector<std::string>, 5> lines;
  auto& [offsets, owners, keys, rows, ledger] = lines;
  for (const Partition partition : partitions) {
    const auto& row = glimpse.group.rows[index(partition)];
    offsets.push_back(fmt::format("partition {}: committed {}, end {}", index(partition),
                                  row.committed ? std::to_string(index(*row.committed)) : "nothing",
                                  index(row.end)));
    owners.push_back(
        fmt::format("partition {}: {}", index(partition),
                    row.owner ? name(*row.owner)
                              : fmt::format("nobody ({})", harness::name_of(glimpse.group.state))));
  }
  for (const auto& [key, value, expires] : glimpse.keys) {
    keys.push_back(
        fmt::format("{} = {}{}", key, value,
                    expires ? ", until " + clock_time(expires->time_since_epoch()) : ""));
  }
  for (const auto& [table, key, fields, writer] : glimpse.rows) {
    std::string& line = rows.emplace_back(fmt::format("{} {}", table, key));
    for (const auto& [field, value] : fields.fields())
      line += fmt::format(", {} = {}", field, value);
    if (writer) line += fmt::format(" (not yet committed by {})", name(*writer));
  }
  const auto amount = static_cast<std::int64_t>(scenario.workload[order].amount);
  ledger.push_back(fmt::format("{}, {} in all", counted(glimpse.charges, "charge"),
                               money(Cents{amount * glimpse.charges})));
  if (glimpse.dead_letters > 0) ledger.push_back(counted(glimpse.dead_letters, "dead letter"));
  if (glimpse.parked) ledger.emplace_back("parked");
  return lines;
}

// From a charge up to the commit that covers it. A charge after the last commit opens none.
void mark_windows(Json& steps) {
  bool committed = false;
  bool open = false;
  for (Json& step : steps) {
    if (!committed && (step["kind"] == "charge" || step["kind"] == "again")) open = true;
    if (open) step["window"] = true;
    if (step["kind"] == "commit") open = false;
    committed = step["kind"] == "commit" || (committed && !step.contains("why"));
  }
}

}  // namespace

Json diagram_of(const harness::Scenario& scenario, PaymentId order,
                const std::vector<Timeline::Row>& rows, const std::vector<Moment>& moments) {
  std::vector<Arrow> arrows;
  arrows.reserve(moments.size());
  std::set<Partition> partitions;
  for (const Moment& moment : moments) {
    arrows.push_back(std::visit(Arrows(scenario), moment.event));
    if (const auto* appended = std::get_if<event::Appended>(&moment.event))
      partitions.insert(appended->partition);
  }
  const std::vector<HostId> lanes = lanes_of(arrows);
  const auto place_of = [&lanes](HostId lane) {
    return std::ranges::find(lanes, lane) - lanes.begin();
  };

  Json names = Json::array();
  for (const HostId lane : lanes) names.push_back(name_of(scenario, lane));
  Json steps = Json::array();
  Json states = Json::array();
  std::size_t next = 0;
  for (const Timeline::Row& row : rows) {
    Json step{{"kind", "fold"}, {"text", row.line.text}};
    if (row.entry) {
      Json state = state_of(scenario, order, partitions, moments.at(next).glimpse);
      if (states.empty() || states.back() != state) states.push_back(std::move(state));
      const Arrow& arrow = arrows[next++];
      step.update({{"kind", arrow.kind},
                   {"at", clock_time(row.at.time_since_epoch())},
                   {"actor", row.line.actor},
                   {"from", place_of(arrow.from)},
                   {"to", place_of(arrow.to)}});
      if (!row.heading.empty()) step["why"] = row.heading + row.reason;
    }
    step["state"] = std::max<std::size_t>(states.size(), 1) - 1;
    steps.push_back(std::move(step));
  }
  mark_windows(steps);
  return {{"order", scenario.workload[order].id},
          {"lanes", names},
          {"steps", steps},
          {"states", states}};
}

std::string diagram_text(const Json& diagram) {
  std::string text =
      hanging("", fmt::format("What happened to order {}:", text_in(diagram, "order")));
  for (const Json& step : diagram.at("steps")) {
    text +=
        hanging(fmt::format("{:>12}  {}", step.value("at", "..."),
                            step.contains("actor") ? padded(text_in(step, "actor"), 8) + " " : ""),
                text_in(step, "text"));
  }
  return text;
}

}  // namespace idemsim::reports
