#include "studies/verify/verify.hpp"

#include <algorithm>
#include <filesystem>
#include <ostream>

#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/campaign.hpp"
#include "cli/commands/verify_service.hpp"
#include "cli/monitor.hpp"
#include "cli/output_file.hpp"
#include "cli/search_options.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"
#include "reports/story/command_line.hpp"
#include "studies/verify/accepted.hpp"

namespace idemsim::cli {
namespace {

std::vector<std::string> flags_that_affect_the_result(const Invocation& call) {
  return call.as_typed(
      config_flags_and({"set", "seed", "max-faults", "faults", "max-duration", "effort", "accept",
                        "fail-fast", "no-fixes", "plain", "real-time"}));
}

studies::VerifyRequest request_to_verify(const Invocation& call) {
  studies::VerifyRequest request{.settings = call.overrides(),
                                 .flags = flags_that_affect_the_result(call),
                                 .longest = duration_from(call, "max-duration"),
                                 .fail_fast = call.has("fail-fast"),
                                 .find_fixes = !call.has("no-fixes"),
                                 .plain = call.has("plain")};
  for (const auto& config : call.configs()) studies::add_config(request, config);
  studies::set_subject(request, call.operands.front());
  if (const auto faults = call.value("faults")) request.faults = harness::read_faults(*faults);
  if (const auto effort = call.value("effort"))
    request.effort = harness::read_enum<studies::Effort>(*effort, "effort");
  if (const auto bound = call.value("max-faults")) {
    request.max_faults = static_cast<std::uint32_t>(
        harness::read_integer(*bound, 0, harness::limits::search_faults));
  }
  return request;
}

void save_the_edited_handler(const Invocation& call, const std::string& folder,
                             const studies::Verification& done) {
  for (const studies::VerifyFinding& finding : done.findings) {
    if (!finding.fix || finding.fix->source.empty()) continue;
    const std::string stem = std::filesystem::path(call.operands.front()).stem().string();
    call.err << "The handler with the fix's edits is in "
             << printable(
                    write_under_a_free_name(folder, stem + "-fixed", ".lua", finding.fix->source))
             << '\n';
    return;
  }
}

Exit execute_verify(const Invocation& call) {
  if (is_a_service_file(call.operands.front())) {
    call.refuse_any_of({"effort"}, "this applies to a simulated handler, not to a service file");
    return verify_service(call, flags_that_affect_the_result(call));
  }
  call.refuse_any_of({"real-time"}, "this applies to a service file, not to a simulated handler");
  const Output output(call, reports::format_names<reports::VerifyDocument>());
  const unsigned jobs = call.jobs();
  const std::optional<Duration> time_limit = duration_from(call, "time-limit");
  studies::VerifyRequest request = request_to_verify(call);
  const studies::Subject subject(request);
  std::vector<std::string> warnings = subject.warnings();
  if (const auto known = call.value("accept")) {
    request.accepted = studies::failures_accepted_by(
        harness::ScenarioFile::load_all({&known->text, 1}), subject, warnings);
  }
  call.warn(warnings);
  const auto folder = call.value("save");
  if (folder) prepare_folder(folder->text);

  harness::Campaign campaign = open_campaign(call, [&] { return reports::plan_of(request); });
  auto journal = journal_of<studies::VerifyUnit>(campaign);
  std::optional<Monitor> monitor(std::in_place, call.err, time_limit);
  studies::VerifyControl control = monitor->verify_control(jobs);
  if (call.has("db") || call.has("shard")) control.journal = &journal;
  studies::Verification done = studies::verify(request, control);
  campaign.end_shard(!done.interrupted);

  std::vector<std::string> paths;
  const auto save_findings = [&] {
    for (const studies::VerifyFinding& finding : done.findings) {
      // The name tells a limit from the findings that a repaired handler must pass.
      const std::string_view prefix = finding.cause == studies::Cause::limit ? "limit-" : "";
      paths.push_back(save_counterexample(folder->text, finding.counterexample, prefix));
    }
    save_the_edited_handler(call, folder->text, done);
  };
  if (folder && !try_to_write(call, save_findings)) paths.clear();
  const reports::VerifyDocument document =
      reports::document_of(request, std::move(done), paths,
                           campaign.has_store() || output.format() == "html", control.out_of_time);
  const bool was_stopped = control.interrupted();
  monitor.reset();
  // Shrinking and the search for a fix can be cut short too, after the main search has finished.
  if (campaign.has_store() && campaign.shard().count == 1 && !was_stopped)
    campaign.save_result(reports::stored_verification(document));
  output.write(document);
  return exit_for(document.result.verdict_on_the_rest());
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .operands = "HANDLER",
      .least_operands = 1,
      .most_operands = 1,
      .summary = "Find out whether a handler can double-charge, lose an order or stall",
      .details =
          "HANDLER is a .lua file, a built-in strategy, or one of the handlers that pass:\n"
          "safe-gateway-charge and safe-database-charge. verify chooses the orders, the\n"
          "consumers and the faults itself. Each finding has a cause, a small scenario that\n"
          "shows it and, if one was found, a fix. Ctrl-C stops the search and prints what\n"
          "it has found. The exit code is 0 if safe, 1 if violated and 3 if inconclusive.\n\n"
          "With a scenario file in place of HANDLER, it searches that file's applications\n"
          "under its settings, and ignores its orders and its script.\n\n"
          "With NAME.service.json in place of HANDLER, it searches your real service on\n"
          "real servers. `idemsim new NAME.service.json` writes such a file.\n\n"
          "  idemsim verify mine.lua --save found/\n"
          "  idemsim verify mine.lua --config application.yml --out report.html\n"
          "  idemsim verify inbox --set charge=database\n"
          "  idemsim verify pipeline.json\n"
          "  idemsim verify payments.service.json --save found/\n",
      .flags = with_config_flags(
          {config_flag,
           set_flag,
           {"seed", "N", "Use this seed for the latencies in every world"},
           {"save", "DIR", "Write each finding to this folder as a scenario file"},
           {"accept", "DIR",
            "List the findings that are saved in this folder, but do not fail for them"},
           {"effort", "LEVEL", "How long to search: quick, normal (the default) or deep"},
           {"max-faults", "K",
            "Try up to K faults in one run (default: every single fault, and a second one in the "
            "recovery from the first). For a real service K is 0 or 1"},
           faults_flag,
           max_duration_flag,
           plain_flag,
           time_limit_flag,
           real_time_flag,
           {"fail-fast", "", "Stop at the first violation"},
           {"no-fixes", "", "Do not search for a fix, which takes longer than the findings"},
           out_flag,
           db_flag,
           shard_flag,
           jobs_flag,
           {"format", "FORMAT", "text (the default), json, junit, sarif, md or html"}}),
      .execute = execute_verify};
}

}  // namespace idemsim::cli
