#include "studies/verify/service_verification.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/search/fault_set.hpp"
#include "harness/search/worlds.hpp"

namespace idemsim::studies {
namespace {

// Such as "one fault at a time (crash, pause) of up to 12s, on one valid order".
std::string bound_text(const ServiceCoverage& found) {
  const PlayedBound& bound = found.bound;
  std::string text =
      fmt::format("one fault at a time ({})", fmt::join(harness::words_for(bound.faults), ", "));
  if (bound.longest > Duration()) text += " of up to " + format_duration(bound.longest);
  if (bound.longest_pause && *bound.longest_pause < bound.longest)
    text += ", or for a pause " + format_duration(*bound.longest_pause);
  text += ", on one valid order";
  const auto other_worlds = std::ranges::count_if(
      found.cases, [](const auto& each) { return each.first != "one-order"; });
  if (other_worlds > 0)
    text += fmt::format(". {} got a few of those faults", counted(other_worlds, "other workload"));
  if (bound.cases_with_two_faults == 0) return text;
  return fmt::format("{}. {} had a second fault, in the recovery from the first", text,
                     counted(bound.cases_with_two_faults, "case"));
}

// In the other worlds only some calls get faults, so those are in no bound.
std::vector<PlayedFaults> bound_of(const PlayedBound& played) {
  if (played.most_at_once == 0) return {};
  const auto faults = harness::words_for(played.faults);
  return {{{"one-order"}, {faults.begin(), faults.end()}, played.most_at_once, played.longest}};
}

std::string service_summary(const Verification& result, const ServiceCoverage& found,
                            std::size_t findings) {
  const std::string cases = counted(result.runs, "case") + " on real servers";
  if (result.is_accepted) {
    return fmt::format(
        "{}: {} has {} ({}), but only in cases that --accept accepts. {}",
        result.complete ? "ACCEPTED" : "INCONCLUSIVE", result.handler, counted(findings, "finding"),
        fmt::join(harness::names_of(result.violations), ", "),
        result.complete
            ? fmt::format("Nothing else went wrong in {}, under {}.", cases, bound_text(found))
            : "The search is not complete.");
  }
  if (result.verdict == Verdict::violated) {
    return fmt::format("VIOLATED: {} has {} ({}), in {}. Each was confirmed alone.", result.handler,
                       counted(findings, "finding"),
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

template <class Item>
void add_the_new(std::vector<Item>& all, const std::vector<Item>& more) {
  for (const Item& item : more) {
    if (std::ranges::count(all, item) == 0) all.push_back(item);
  }
}

// One shard's fault covers a call. A rule excuses it only if it does in every shard that saw it.
void add_call(std::vector<AccountedCall>& calls, const AccountedCall& call) {
  using Status = AccountedCall::Status;
  const auto known = std::ranges::find_if(calls, [&call](const AccountedCall& each) {
    return each.server == call.server && each.call == call.call && each.after == call.after;
  });
  if (known == calls.end()) return calls.push_back(call);
  known->seen += call.seen;
  known->faults += call.faults;
  add_the_new(known->violations, call.violations);
  add_the_new(known->rules, call.rules);
  if (call.status == Status::not_covered) known->status = Status::not_covered;
  if (known->faults > 0) known->status = Status::struck;
  if (known->status != Status::left_out) known->rules.clear();
}

}  // namespace

Verification verification_of(const std::string& service, const ServiceCoverage& found,
                             std::span<const Violation> findings, bool are_all_accepted) {
  Verification result{.handler = service,
                      .charge = found.charge,
                      .not_covered = found.not_covered,
                      .bound = bound_of(found.bound),
                      .assumptions = found.assumptions,
                      .parked_by = {found.parked_by.begin(), found.parked_by.end()},
                      .on_real_servers = true,
                      .interrupted = found.interrupted};
  for (const harness::SearchWorld& world : harness::all_worlds()) {
    const auto cases = found.cases.find(world.name());
    if (cases == found.cases.end()) continue;
    result.worlds.push_back({world.name(), world.summary(), cases->second});
    result.runs += cases->second;
  }
  for (const auto& [name, cases] : found.cases) {
    if (std::ranges::count(harness::all_worlds(), name, &harness::SearchWorld::name) > 0) continue;
    result.worlds.push_back({name, "An order, and one of the events in the service file.", cases});
    result.runs += cases;
  }
  const auto unplayed = std::ranges::count_if(
      found.cases_left_to_others,
      [&found](const std::string& name) { return !found.own_cases.contains(name); });
  if (unplayed > 0) {
    result.not_covered.push_back(
        fmt::format("{} to other shards. Join the shards with `idemsim merge`. If that reports "
                    "this too, the shards saw different calls, so search without --shard",
                    counted(unplayed, "case that was left", "cases that were left")));
  } else {
    result.unreached_lines = found.unreached_lines;
  }
  for (const AccountedCall& call : found.calls) {
    if (call.status == AccountedCall::Status::not_covered)
      result.not_covered.push_back("this call got no fault: " + excerpt_of(call.text(), 200));
  }
  const std::set<Violation> violations(findings.begin(), findings.end());
  result.violations.assign(violations.begin(), violations.end());
  result.is_accepted = are_all_accepted && !findings.empty();
  const bool did_what_was_asked = found.bound.faults.any() || !found.was_asked_for_faults;
  if (result.is_accepted && !did_what_was_asked)
    result.not_covered.emplace_back("the chosen faults, which had nothing to strike");
  result.decide(did_what_was_asked);
  result.summary = service_summary(result, found, findings.size());
  return result;
}

void add_shard(ServiceCoverage& all, const ServiceCoverage& shard) {
  add_the_new(all.not_covered, shard.not_covered);
  add_the_new(all.assumptions, shard.assumptions);
  all.parked_by.insert(shard.parked_by.begin(), shard.parked_by.end());
  for (const auto& [world, cases] : shard.cases) all.cases[world] += cases;
  all.bound.faults |= shard.bound.faults;
  all.bound.most_at_once = std::max(all.bound.most_at_once, shard.bound.most_at_once);
  all.bound.longest = std::max(all.bound.longest, shard.bound.longest);
  all.bound.longest_pause = std::max(all.bound.longest_pause, shard.bound.longest_pause);
  all.bound.cases_with_two_faults += shard.bound.cases_with_two_faults;
  for (const AccountedCall& call : shard.calls) add_call(all.calls, call);
  all.interrupted = all.interrupted || shard.interrupted;
  all.own_cases.insert(shard.own_cases.begin(), shard.own_cases.end());
  all.cases_left_to_others.insert(shard.cases_left_to_others.begin(),
                                  shard.cases_left_to_others.end());
  std::erase_if(all.unreached_lines, [&shard](const SourceLine& line) {
    return !std::ranges::binary_search(shard.unreached_lines, line);
  });
}

}  // namespace idemsim::studies
