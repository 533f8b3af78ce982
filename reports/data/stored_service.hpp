// The JSON that a results store keeps for the cases of a real service. Only the build that wrote a
// case reads it again.
#pragma once

#include "live/search/case_summary.hpp"
#include "reports/data/json_codec.hpp"

namespace idemsim::reports {

template <>
struct Fields<live::Harm> {
  static void list(auto& field, auto& harm) {
    auto& [violation, effect] = harm;
    field("violation", violation);
    field("effect", effect);
  }
};

template <>
struct Fields<live::SeenPoint> {
  static void list(auto& field, auto& point) {
    auto& [trigger, place, call, follows_a_fault, key, is_a_jobs] = point;
    field("phase", trigger.phase);
    field("operation", trigger.operation);
    field("order", trigger.order);
    field("nth", trigger.nth);
    field("place", place);
    field("call", call);
    field("follows_a_fault", follows_a_fault);
    field("key", key);
    field("is_a_jobs", is_a_jobs);
  }
};

template <>
struct Fields<live::LoggedCall> {
  static void list(auto& field, auto& call) {
    auto& [server, shape, after, seen, needs_a_fault, exemptions] = call;
    field("server", server);
    field("shape", shape);
    field("after", after);
    field("seen", seen);
    field("needs_a_fault", needs_a_fault);
    field("exemptions", exemptions);
  }
};

template <>
struct Fields<live::CaseSummary> {
  static void list(auto& field, auto& summary) {
    auto& [miss, struck_calls, harms, unjudged, set_an_order_aside, points, unmatched_requests,
           unclear_effects, calls] = summary;
    field("miss", miss);
    field("struck_calls", struck_calls);
    field("harms", harms);
    field("unjudged", unjudged);
    field("set_an_order_aside", set_an_order_aside);
    field("points", points);
    field("unmatched_requests", unmatched_requests);
    field("unclear_effects", unclear_effects);
    field("calls", calls);
  }
};

}  // namespace idemsim::reports
