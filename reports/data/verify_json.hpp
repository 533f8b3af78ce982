// The result of `verify`, for other programs. docs/reference/results.md lists the fields.
#pragma once

#include <string>

#include "reports/data/json_codec.hpp"
#include "reports/documents/verify_document.hpp"

namespace idemsim::reports {

std::string verify_json(const VerifyDocument& document);

/// A line of a Lua handler is written as its number alone.
template <>
struct Codec<SourceLine> {
  static Json write(const SourceLine& place) {
    if (place.file.empty()) return place.line;
    return {{"file", place.file}, {"line", place.line}};
  }
  static SourceLine read(const Json& json) {
    if (json.is_number()) return {.line = json.get<int>()};
    return {json.at("file").get<std::string>(), json.at("line").get<int>()};
  }
};

template <>
struct Fields<studies::Fix> {
  static void list(auto& field, auto& fix) {
    field("description", fix.description);
    field("handler", fix.handler);
    field("settings", fix.settings);
    field("command", fix.command);
    field.unless_empty("java", fix.java);
    field.unless_empty("lua", fix.lua);
    field.unless_empty("is_partial", fix.is_partial);
    field.unless_empty("source", fix.source);
    field.unless_empty("diff", fix.diff);
    field.unless_empty("is_checked", fix.is_checked);
    field.unless_empty("evidence", fix.evidence);
  }
};

template <>
struct Fields<studies::PlayedFaults> {
  static void list(auto& field, auto& played) {
    field("worlds", played.worlds);
    field("faults", played.faults);
    field("max_faults", played.max_faults);
    field("longest_ms", played.longest);
  }
};

template <>
struct Fields<studies::GuidedRuns> {
  static void list(auto& field, auto& guided) {
    field("runs", guided.runs);
    field("max_faults", guided.max_faults);
    field("left_out", guided.left_out);
  }
};

template <>
struct Fields<studies::SearchedWorld> {
  static void list(auto& field, auto& world) {
    field("name", world.name);
    field("description", world.description);
    field("runs", world.runs);
  }
};

template <>
struct Fields<studies::AccountedCall> {
  static void list(auto& field, auto& call) {
    field("server", call.server);
    field("call", call.call);
    field.unless_empty("after", call.after);
    field("seen", call.seen);
    field("status", call.status);
    field("faults", call.faults);
    field("rules", call.rules);
    field("violations", call.violations);
  }
};

/// All but the findings.
template <>
struct Fields<studies::Verification> {
  static void list(auto& field, auto& result) {
    field.constant("format", result_format);
    field("handler", result.handler);
    field("charge", result.charge);
    field("verdict", result.verdict);
    field("summary", result.summary);
    field("violations", result.violations);
    field("complete", result.complete);
    field("not_covered", result.not_covered);
    field.unless_empty("bound", result.bound);
    field.unless_empty("effort", result.effort);
    field.unless_empty("recoveries", result.recoveries);
    field.unless_empty("generated", result.generated);
    field("assumptions", result.assumptions);
    field("depends_on", result.depends_on);
    field("default_policy_loses_an_order", result.default_policy_loses_an_order);
    field("parked_by", result.parked_by);
    field("unreached_lines", result.unreached_lines);
    field.unless_empty("fix_search_ended", result.fix_search_ended);
    field("worlds", result.worlds);
    field("runs", result.runs);
    field.unless_empty("on_real_servers", result.on_real_servers);
    field("is_one_shard", result.is_one_shard);
    field("interrupted", result.interrupted);
    field.unless_empty("accepted", result.is_accepted);
  }
};

}  // namespace idemsim::reports
