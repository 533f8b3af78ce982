// The JSON that a results store keeps for `verify`: its work units and its result.
#pragma once

#include "reports/data/result_fields.hpp"
#include "reports/data/stored_search.hpp"
#include "reports/data/verify_json.hpp"
#include "studies/verify/world_search.hpp"

namespace idemsim::reports {

template <>
struct Fields<Error> : EveryMember {};
template <>
struct Fields<harness::Diagnosis::Call> : EveryMember {};
template <>
struct Fields<harness::Diagnosis> : EveryMember {};
template <>
struct Fields<harness::KnownRecoveries> : EveryMember {};
template <>
struct Fields<studies::AcceptedFailure> : EveryMember {};
template <>
struct Fields<studies::Signature> : EveryMember {};
template <>
struct Fields<studies::VerifyUnit::Failure> : EveryMember {};
template <>
struct Fields<studies::VerifyUnit> : EveryMember {};

template <>
struct Fields<VerifyDocument::OtherWay> {
  static void list(auto& field, auto& way) {
    field("violation", way.violation);
    field("summary", way.summary);
    field("scenario", way.scenario);
    field("path", way.path);
  }
};

template <>
struct Fields<VerifyDocument::Finding> {
  static void list(auto& field, auto& finding) {
    field("violation", finding.violation);
    field("cause", finding.cause);
    field("summary", finding.summary);
    field("line", finding.line);
    field("code", finding.code);
    field.unless_empty("file", finding.file);
    field("world", finding.world);
    field("faults", finding.faults);
    field("scenario", finding.scenario);
    field("path", finding.path);
    field("command", finding.command);
    field("timeline", finding.timeline);
    field("diagram", finding.diagram);
    field("fix", finding.fix);
    field.unless_empty("reason", finding.reason);
    field.unless_empty("other_ways", finding.other_ways);
    field.unless_empty("accepted", finding.is_accepted);
  }
};

template <>
struct Fields<VerifyDocument> {
  static void list(auto& field, auto& document) {
    field("command", document.command);
    field.unless_empty("changed_settings", document.changed_settings);
    field("result", document.result);
    field("findings", document.findings);
    field.unless_empty("calls", document.calls);
  }
};

}  // namespace idemsim::reports
