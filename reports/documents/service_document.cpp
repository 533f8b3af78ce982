#include "reports/documents/service_document.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/search/fault_set.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::reports {
namespace {

std::string world_with(std::uint32_t orders) { return orders == 1 ? "one-order" : "three-orders"; }

// What the servers hold about the order after each event, as far as the events show it.
std::vector<ObservedEvent> observed_events(const live::PlayedCase& played, PaymentId order,
                                           const std::vector<Timeline::Row>& rows) {
  harness::OrderSnapshot state{.group = played.group_at_start};
  state.group.state = kafka::GroupState::preparing_rebalance;
  auto& partitions = state.group.rows;
  const auto apply = [&]<class Kind>(const Kind& event) {
    if constexpr (std::is_same_v<Kind, event::Appended>) {
      partitions[index(event.partition)].end = event.offset + 1;
    } else if constexpr (std::is_same_v<Kind, event::OffsetCommitted>) {
      partitions[index(event.partition)].committed = event.to;
    } else if constexpr (std::is_same_v<Kind, event::Assigned>) {
      for (const Partition partition : event.partitions)
        partitions[index(partition)].owner = harness::consumer_on(event.host);
    } else if constexpr (std::is_same_v<Kind, event::Charged>) {
      if (event.payment == order) state.charges = event.nth;
    } else if constexpr (std::is_same_v<Kind, event::ChargeForgotten>) {
      if (event.payment == order) --state.charges;
    } else if constexpr (std::is_same_v<Kind, event::DeadLettered>) {
      if (event.payment == order) ++state.dead_letters;
    } else if constexpr (std::is_same_v<Kind, event::Handled>) {
      if (event.payment == order) state.parked = true;
    }
  };
  std::vector<ObservedEvent> events;
  std::size_t applied = 0;
  for (const Timeline::Row& row : rows) {
    const std::optional<std::uint64_t> observed = row.observed();
    if (!observed) continue;
    for (; applied <= *observed; ++applied) {
      const Trace::Entry& entry = played.trace[applied];
      std::visit(apply, entry.event);
      const auto* effect = std::get_if<event::EffectHappened>(&entry.event);
      if (effect != nullptr && effect->payment == order && entry.detail == "charge")
        state.charges = effect->nth;
    }
    events.push_back({played.trace[*observed], state});
  }
  return events;
}

VerifyDocument::Finding finding_of(const live::ServiceFinding& found) {
  const harness::Scenario& scenario = found.confirmation.played.scenario;
  Timeline timeline(scenario, found.order);
  for (const Trace::Entry& entry : found.confirmation.trace) timeline.add(entry);
  const std::vector<Timeline::Row> rows = timeline.rows();
  Diagram diagram =
      diagram_of(scenario, found.order, rows,
                 observed_events(found.confirmation, found.order, rows), found.violation);
  for (Diagram::ServerState& state : diagram.states)
    state.redis_keys = state.rows = {"not read from a real server"};
  return {.violation = found.violation,
          .cause = studies::Cause::handler,
          .summary = found.summary,
          .world = world_with(scenario.workload.size()),
          .faults = static_cast<std::uint32_t>(scenario.script.size()),
          .scenario = found.scenario_text,
          .timeline = boost::trim_copy(
              hanging("", "What happened to order " + scenario.workload[found.order].id + ":") +
              timeline.render()),
          .diagram = std::move(diagram)};
}

// Such as "one fault at a time (crash, pause) of up to 12s, on one valid order".
std::string bound_text(const live::ServiceResult& found) {
  const live::PlayedBound& bound = found.bound;
  std::string text =
      fmt::format("one fault at a time ({})", fmt::join(harness::words_for(bound.faults), ", "));
  if (bound.longest > Duration()) text += " of up to " + format_duration(bound.longest);
  text += ", on one valid order";
  if (const auto three = found.cases.find(3); three != found.cases.end())
    text += fmt::format(", or on three together in {}", counted(three->second, "case"));
  if (bound.cases_with_two_faults == 0) return text;
  return fmt::format("{}. {} had a second fault, at a call that only the first led to", text,
                     counted(bound.cases_with_two_faults, "case"));
}

// Only some calls get their faults among three orders, so those cases are in no bound.
std::vector<studies::PlayedFaults> bound_of(const live::PlayedBound& played) {
  if (played.most_at_once == 0) return {};
  const auto faults = harness::words_for(played.faults);
  return {{{world_with(1)}, {faults.begin(), faults.end()}, played.most_at_once, played.longest}};
}

std::string service_summary(const studies::Verification& result, const live::ServiceResult& found) {
  const std::string cases = counted(result.runs, "case") + " on real servers";
  if (result.verdict == Verdict::violated) {
    return fmt::format("VIOLATED: {} has {} ({}), in {}. Each was confirmed alone.", result.handler,
                       counted(found.findings.size(), "finding"),
                       fmt::join(harness::names_of(result.violations), ", "), cases);
  }
  if (result.verdict == Verdict::inconclusive) {
    return fmt::format("INCONCLUSIVE: no violation of {} was confirmed in {}, but {}.",
                       result.handler, cases,
                       result.complete ? "none of them had a fault" : "the search is not complete");
  }
  if (!found.was_asked_for_faults) {
    return fmt::format(
        "SAFE with no fault, and no more: {} works on real servers, and gave each of {} its "
        "effects. Leave out --max-faults 0 to search it.",
        result.handler, counted(result.runs, "order"));
  }
  return fmt::format(
      "SAFE: in {}, {} charged no order twice, lost none, missed or repeated no effect, and never "
      "stalled, under {}.",
      cases, result.handler, bound_text(found));
}

}  // namespace

VerifyDocument document_of(const SearchedService& service, const live::ServiceResult& found,
                           const std::vector<std::string>& paths) {
  VerifyDocument document{.command = service.command, .calls = found.calls};
  studies::Verification& result = document.result;
  result = {.handler = service.name,
            .charge = found.charge,
            .complete = found.not_covered.empty(),
            .not_covered = found.not_covered,
            .bound = bound_of(found.bound),
            .assumptions = found.assumptions,
            .parked_by = {found.parked_by.begin(), found.parked_by.end()},
            .on_real_servers = true,
            .interrupted = found.interrupted};
  for (const auto& [orders, cases] : found.cases) {
    result.worlds.push_back({world_with(orders),
                             orders == 1
                                 ? "One order. If its consumer fails, another takes over."
                                 : "Three orders in one partition, with a fault on the second.",
                             cases});
    result.runs += cases;
  }

  std::set<Violation> violations;
  for (const live::ServiceFinding& each : found.findings) {
    violations.insert(each.violation);
    VerifyDocument::Finding& finding = document.findings.emplace_back(finding_of(each));
    if (paths.empty()) continue;
    finding.path = paths.at(document.findings.size() - 1);
    finding.command = fmt::format("{} --service {}{}", run_command(finding.path, {}, "live"),
                                  path_word(service.path),
                                  each.settle ? " --settle " + format_duration(*each.settle) : "");
  }
  result.violations.assign(violations.begin(), violations.end());
  const bool did_what_was_asked = found.bound.faults.any() || !found.was_asked_for_faults;
  result.verdict = result.complete && did_what_was_asked ? Verdict::safe : Verdict::inconclusive;
  if (!violations.empty()) result.verdict = Verdict::violated;
  result.summary = service_summary(result, found);
  return document;
}

}  // namespace idemsim::reports
