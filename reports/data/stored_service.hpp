// The JSON that a results store keeps for the cases and the shards of a real service's search. Only
// the version that wrote one reads it again.
#pragma once

#include "live/executor/case_summary.hpp"
#include "reports/data/stored_verify.hpp"
#include "reports/documents/service_document.hpp"

namespace idemsim::reports {

template <>
struct Fields<live::Harm> : EveryMember {};
template <>
struct Fields<harness::Trigger> : EveryMember {};
template <>
struct Fields<live::LoggedCall> : EveryMember {};

template <>
struct Fields<live::SeenPoint> {
  static constexpr bool as_array = true;
  static void list(auto& field, auto& point) {
    auto& [trigger, place, call, follows_a_fault, key, is_a_jobs, is_uncommitted, details, at] =
        point;
    field("trigger", trigger);
    field("place", place);
    field("call", call);
    field("follows_a_fault", follows_a_fault);
    field("key", key);
    field("is_a_jobs", is_a_jobs);
    field("is_uncommitted", is_uncommitted);
  }
};

template <>
struct Fields<live::CaseSummary> {
  static void list(auto& field, auto& summary) {
    auto& [miss, struck_calls, harms, unjudged, set_an_order_aside, timeout, resumed_at, points,
           unmatched_requests, unclear_effects, calls, interrupted, played] = summary;
    field("miss", miss);
    field("struck_calls", struck_calls);
    field("harms", harms);
    field("unjudged", unjudged);
    field("set_an_order_aside", set_an_order_aside);
    field.unless_empty("timeout", timeout);
    field("resumed_at", resumed_at);
    field("points", points);
    field("unmatched_requests", unmatched_requests);
    field("unclear_effects", unclear_effects);
    field("calls", calls);
  }
};

template <>
struct Fields<studies::PlayedBound> {
  static void list(auto& field, auto& bound) {
    auto& [faults, most_at_once, longest, longest_pause, cases_with_two_faults] = bound;
    field("faults", faults);
    field("most_at_once", most_at_once);
    field("longest", longest);
    field.unless_empty("longest_pause", longest_pause);
    field("cases_with_two_faults", cases_with_two_faults);
  }
};

template <>
struct Fields<studies::ServiceCoverage> {
  static void list(auto& field, auto& coverage) {
    auto& [charge, not_covered, assumptions, parked_by, cases, bound, was_asked_for_faults, calls,
           interrupted, own_cases, cases_left_to_others, unreached_lines] = coverage;
    field("charge", charge);
    field("not_covered", not_covered);
    field("assumptions", assumptions);
    field("parked_by", parked_by);
    field("cases", cases);
    field("bound", bound);
    field("was_asked_for_faults", was_asked_for_faults);
    field("calls", calls);
    field("interrupted", interrupted);
    field("own_cases", own_cases);
    field("cases_left_to_others", cases_left_to_others);
    field.unless_empty("unreached_lines", unreached_lines);
  }
};

template <>
struct Fields<SearchedService> {
  static void list(auto& field, auto& service) {
    auto& [name, path, command] = service;
    field("name", name);
    field("path", path);
    field("command", command);
  }
};

template <>
struct Fields<ServiceShard> {
  static void list(auto& field, auto& shard) {
    auto& [service, coverage, findings, code] = shard;
    field("service", service);
    field("coverage", coverage);
    field("findings", findings);
    field("code", code);
  }
};

}  // namespace idemsim::reports
