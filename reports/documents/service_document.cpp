#include "reports/documents/service_document.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "reports/documents/leap_text.hpp"
#include "reports/story/command_line.hpp"
#include "studies/verify/service_verification.hpp"

namespace idemsim::reports {
namespace {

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
      visit(apply, entry.event);
      const auto* effect = get_if<event::EffectHappened>(&entry.event);
      if (effect != nullptr && effect->payment == order && entry.detail == "charge")
        state.charges = effect->nth;
    }
    events.push_back({played.trace[*observed], state});
  }
  return events;
}

VerifyDocument::Finding finding_of(const studies::ServiceFinding& found) {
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
          .summary = boost::trim_copy(found.summary + " " + leap_text(found.confirmation.leaps)),
          .line = found.line,
          .file = found.file,
          .world = found.world,
          .faults = static_cast<std::uint32_t>(scenario.script.size()),
          .scenario = found.scenario_text,
          .timeline = boost::trim_copy(
              hanging("", "What happened to order " + scenario.workload[found.order].id + ":") +
              timeline.render()),
          .diagram = std::move(diagram),
          .fix = found.fix,
          .is_accepted = found.is_accepted};
}

// One mistake on one line is often reached by a crash, by a lost reply and by a rewind.
bool have_one_cause(const VerifyDocument::Finding& one, const VerifyDocument::Finding& other) {
  return one.violation == other.violation && one.line != 0 && one.line == other.line &&
         one.file == other.file && one.fix && other.fix &&
         one.fix->description == other.fix->description && one.fix->evidence == other.fix->evidence;
}

VerifyDocument document_with(const SearchedService& service,
                             const studies::ServiceCoverage& coverage,
                             std::vector<VerifyDocument::Finding> findings) {
  std::vector<Violation> violations;
  violations.reserve(findings.size());
  VerifyDocument document{.command = service.command, .calls = coverage.calls};
  for (VerifyDocument::Finding& finding : findings) {
    const auto earlier = std::ranges::find_if(
        document.findings, [&](const auto& each) { return have_one_cause(each, finding); });
    if (earlier != document.findings.end()) {
      earlier->other_ways.push_back(
          {finding.violation, finding.summary, finding.scenario, finding.path});
      continue;
    }
    violations.push_back(finding.violation);
    document.findings.push_back(std::move(finding));
  }
  document.result = studies::verification_of(
      service.name, coverage, violations,
      std::ranges::all_of(document.findings, &VerifyDocument::Finding::is_accepted));
  return document;
}

}  // namespace

std::vector<VerifyDocument::Finding> findings_of(const SearchedService& service,
                                                 const studies::ServiceResult& found,
                                                 const std::vector<std::string>& paths) {
  std::vector<VerifyDocument::Finding> findings;
  for (const studies::ServiceFinding& each : found.findings) {
    VerifyDocument::Finding& finding = findings.emplace_back(finding_of(each));
    if (finding.fix) finding.fix->command = service.command;
    if (paths.empty()) continue;
    finding.path = paths.at(findings.size() - 1);
    if (finding.fix) {
      finding.fix->command = fmt::format("{} --service {}", run_command(finding.path, {}, "check"),
                                         path_word(service.path));
    }
    finding.command = fmt::format("{} --service {}{}", run_command(finding.path, {}, "live"),
                                  path_word(service.path),
                                  each.settle ? " --settle " + format_duration(*each.settle) : "");
  }
  return findings;
}

VerifyDocument document_of(const SearchedService& service, const studies::ServiceResult& found,
                           const std::vector<std::string>& paths) {
  return document_with(service, found.coverage, findings_of(service, found, paths));
}

VerifyDocument document_of(std::span<const ServiceShard> shards) {
  studies::ServiceCoverage coverage = shards.front().coverage;
  for (const ServiceShard& shard : shards.subspan(1)) studies::add_shard(coverage, shard.coverage);

  std::map<std::string, std::string> code;
  std::set<std::string> kinds;
  std::vector<VerifyDocument::Finding> findings;
  for (const ServiceShard& shard : shards) {
    for (const auto& [path, hash] : shard.code) {
      if (code.try_emplace(path, hash).first->second == hash) continue;
      throw InputError(
          fmt::format("the shards ran different versions of {}; build the service once, and run "
                      "every shard on that build",
                      path));
    }
    for (const auto& [kind, finding] : shard.findings) {
      if (kinds.insert(kind).second) findings.push_back(finding);
    }
  }
  return document_with(shards.front().service, coverage, std::move(findings));
}

}  // namespace idemsim::reports
