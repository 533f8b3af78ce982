// The JSON that a results store keeps for `verify`: its work units and its result.
#pragma once

#include "reports/data/stored.hpp"
#include "reports/data/stored_search.hpp"
#include "reports/data/verify_json.hpp"
#include "studies/verify/world_search.hpp"

namespace idemsim::reports {

// A work unit must come back whole, or `merge` would differ from one process. These lists therefore
// use structured bindings, which stop compiling when a struct gains a field.

template <>
struct Fields<Error> {
  static void list(auto& field, auto& error) {
    auto& [service, kind] = error;
    field("service", service);
    field("kind", kind);
  }
};

template <>
struct Fields<harness::Diagnosis::Call> {
  static void list(auto& field, auto& call) {
    auto& [operation, line, failed, found] = call;
    field("operation", operation);
    field("line", line);
    field("failed", failed);
    field("found", found);
  }
};

template <>
struct Fields<harness::Diagnosis> {
  static void list(auto& field, auto& diagnosis) {
    auto& [kind, line, after, error, application, subject] = diagnosis;
    field("kind", kind);
    field("line", line);
    field("after", after);
    field("error", error);
    field.unless_empty("application", application);
    field.unless_empty("subject", subject);
  }
};

template <>
struct Fields<studies::Signature> {
  static void list(auto& field, auto& signature) {
    auto& [violation, diagnosis, cause] = signature;
    field("violation", violation);
    field("diagnosis", diagnosis);
    field("cause", cause);
  }
};

template <>
struct Fields<studies::VerifyUnit::Failure> {
  static void list(auto& field, auto& failure) {
    auto& [signature, complexity, world, scenario, order, premise] = failure;
    field("signature", signature);
    field("complexity", complexity);
    field("world", world);
    field("scenario", scenario);
    field("order", order);
    field("premise", premise);
  }
};

template <>
struct Fields<studies::VerifyUnit> {
  static void list(auto& field, auto& unit) {
    auto& [runs, unfinished, faults_fired, kinds, most_faults, lengths, too_many_scripts,
           interrupted, failures, lines_reached, parked_by] = unit;
    field("runs", runs);
    field("unfinished", unfinished);
    field("faults_fired", faults_fired);
    field("kinds", kinds);
    field("most_faults", most_faults);
    field("lengths", lengths);
    field("too_many_scripts", too_many_scripts);
    field("interrupted", interrupted);
    field("failures", failures);
    field("lines_reached", lines_reached);
    field("parked_by", parked_by);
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
    field("world", finding.world);
    field("faults", finding.faults);
    field("scenario", finding.scenario);
    field("path", finding.path);
    field("command", finding.command);
    field("timeline", finding.timeline);
    field("diagram", finding.diagram);
    field("fix", finding.fix);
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

/// The table `counterexamples` gets the first finding of each violation that is not a limit.
harness::StoredResult stored_verification(const VerifyDocument& document);

}  // namespace idemsim::reports
