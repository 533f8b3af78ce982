#include "idemsim/verify.hpp"

#include <cstdlib>
#include <utility>

#include "base/require.hpp"
#include "harness/config/import/import.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/verify/subject.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim {
namespace {

std::optional<std::string> environment_variable(const std::string& name) {
  // determinism: the environment is an input, for the placeholders of a configuration file.
  const char* text = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): only read.
  return text == nullptr ? std::nullopt : std::optional<std::string>(text);
}

std::uint32_t option_within(const char* name, std::uint32_t value, std::uint32_t least,
                            std::uint32_t most) {
  return static_cast<std::uint32_t>(
      harness::read_integer(harness::flag_value(std::to_string(value), name), least, most));
}

studies::VerifyRequest request_for(const std::string& strategy, const VerifyOptions& options,
                                   std::vector<std::string>& warnings) {
  studies::VerifyRequest request{
      .faults = harness::read_faults(harness::flag_value(options.faults, "faults")),
      .find_fixes = options.find_fixes,
      .effort = harness::read_enum<studies::Effort>(harness::flag_value(options.effort, "effort"),
                                                    "effort")};
  if (options.max_faults) {
    request.max_faults =
        option_within("max_faults", *options.max_faults, 0, harness::limits::search_faults);
  }
  if (options.longest > Duration::zero()) request.longest = options.longest;
  for (const std::string& setting : options.settings)
    request.settings.push_back(harness::parse_override(setting));
  if (!options.config.empty()) {
    const harness::config::Import config =
        harness::config::import_file(options.config, {.profiles = options.profiles,
                                                      .environment = environment_variable,
                                                      .given = request.settings});
    studies::add_config(request, config);
    warnings = config.warnings;
  }
  studies::set_subject(request, strategy);
  for (std::string& warning : studies::Subject(request).warnings())
    warnings.push_back(std::move(warning));
  return request;
}

VerifyReport::Cause public_cause(studies::Cause cause) {
  switch (cause) {
    case studies::Cause::handler:
      return VerifyReport::Cause::handler;
    case studies::Cause::settings:
      return VerifyReport::Cause::settings;
    case studies::Cause::limit:
      return VerifyReport::Cause::limit;
  }
  unknown_enumerator();
}

VerifyReport verify_strategy(const std::string& strategy, std::optional<harness::Strategy> own,
                             const VerifyOptions& options) {
  std::vector<std::string> warnings;
  studies::VerifyRequest request = request_for(strategy, options, warnings);
  request.own_handler = std::move(own);
  studies::Verification done = studies::verify(
      request, {.jobs = option_within("jobs", options.jobs, 1, harness::limits::jobs)});

  VerifyReport report{.verdict = done.verdict,
                      .summary = std::move(done.summary),
                      .complete = done.complete,
                      .assumptions = std::move(done.assumptions),
                      .not_covered = std::move(done.not_covered),
                      .warnings = std::move(warnings)};
  for (const studies::VerifyFinding& found : done.findings) {
    report.findings.push_back(
        {.violation = found.violation,
         .cause = public_cause(found.cause),
         .summary = found.reason.empty() ? found.summary : found.summary + " " + found.reason,
         .scenario = Scenario::parse(found.counterexample.text),
         .fix = found.fix ? found.fix->description : ""});
  }
  return report;
}

}  // namespace

VerifyReport verify(const std::string& name, const Handler& handler, const VerifyOptions& options) {
  if (!handler) throw InputError("verify: the handler is empty");
  const auto program = std::make_shared<const strategies::Program>(strategies::Program{handler});
  VerifyReport report = verify_strategy("none", harness::Strategy{name, program}, options);
  // A scenario file cannot hold a C++ handler.
  for (VerifyReport::Finding& finding : report.findings)
    finding.scenario = finding.scenario.with_handler(name, handler);
  return report;
}

VerifyReport verify_handlers(const std::string& name, const HandlerSetFactory& factory,
                             const VerifyOptions& options) {
  VerifyReport report =
      verify_strategy("none", harness::Strategy{name, strategies::program_of(factory)}, options);
  for (VerifyReport::Finding& finding : report.findings)
    finding.scenario = finding.scenario.with_handlers(name, factory);
  return report;
}

VerifyReport verify(const std::string& path_or_name, const VerifyOptions& options) {
  return verify_strategy(path_or_name, std::nullopt, options);
}

}  // namespace idemsim
