#include "cli/commands/verify_service.hpp"

#include <filesystem>
#include <ostream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/campaign.hpp"
#include "cli/output_file.hpp"
#include "cli/search_options.hpp"
#include "cli/service_plan.hpp"
#include "cli/service_store.hpp"
#include "harness/format/json/file_names.hpp"
#include "harness/format/json/input_file.hpp"
#include "harness/format/scenario/service_finding.hpp"
#include "reports/documents/service_document.hpp"
#include "reports/story/command_line.hpp"
#include "studies/service/accepted_cases.hpp"
#include "studies/service/fault_menu.hpp"
#include "studies/service/service_search.hpp"

namespace idemsim::cli {

bool is_a_service_file(const std::string& path) {
  if (harness::names_a_service_file(path)) return true;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return false;
  try {
    return harness::parse_json(harness::read_file(path), path).find("command") != nullptr;
  } catch (const InputError&) {
    // It may be a handler. If it is not, the reader of scenarios reports the same mistake.
    return false;
  }
}

#ifdef IDEMSIM_LIVE
namespace {

studies::ServiceRequest request_for_service(const Invocation& call) {
  studies::ServiceRequest request{
      .plan = plan_for(call, live::read_service_file(call.operands.front())),
      .settings = call.overrides(),
      .fail_fast = call.has("fail-fast"),
      .find_fixes = !call.has("no-fixes")};
  if (const auto limit = duration_from(call, "time-limit"))
    request.plan.deadline = live::Clock::now() + *limit;
  request.longest = duration_from(call, "max-duration");
  request.plan.longest_wait =
      std::min(request.plan.longest_wait, request.longest.value_or(Duration::max()));
  request.plan.time_limit = std::chrono::minutes(20);
  if (const auto shard = call.value("shard")) request.shard = harness::read_shard(*shard);
  if (const auto faults = call.value("faults")) {
    request.faults = harness::read_faults(*faults);
    if ((request.faults & studies::searched_faults()).none()) {
      faults->refuse(fmt::format("a search of a real service tries only these faults: {}",
                                 fmt::join(harness::words_for(studies::searched_faults()), ", ")));
    }
  }
  if (const auto bound = call.value("max-faults")) {
    const int faults = harness::read_count(*bound, 0);
    if (faults > 1) {
      bound->refuse(
          "for a real service, give 0 or 1. Without this flag, a second fault is also tried in "
          "the recovery from the first");
    }
    request.max_faults = static_cast<std::uint32_t>(faults);
  }
  if (const auto known = call.value("accept")) {
    std::vector<std::string> warnings;
    request.accepted = studies::cases_accepted_by(
        harness::ScenarioFile::load_all({&known->text, 1}, harness::PlayedOn::service), warnings);
    call.warn(warnings);
  }
  return request;
}

// A saved finding names its service from its own folder, so that both can be committed and moved.
std::string service_as_seen_from(const std::optional<harness::Value>& folder,
                                 const live::ServiceFile& service) {
  std::error_code error;
  const std::string path =
      folder ? std::filesystem::relative(service.path, folder->text, error).string() : "";
  return path.empty() ? service.path : path;
}

studies::ServiceResult search_and_list_what_was_unreachable(studies::ServiceRequest request,
                                                            ServiceStore* store) {
  std::set<std::string> addresses =
      store != nullptr ? store->unreachable() : std::set<std::string>();
  request.plan.on_unreachable = [&](const std::string& address) {
    if (addresses.insert(address).second && store != nullptr) store->add_unreachable(address);
  };
  studies::ServiceResult found = studies::search_service(request, store);
  for (const std::string& address : addresses) {
    found.coverage.not_covered.push_back(
        fmt::format("the service's calls to {}, which it could not reach. "
                    "List the address in \"ignore_unreachable\" if it plays no part in an order",
                    address));
  }
  return found;
}

}  // namespace

Exit verify_service(const Invocation& call, const std::vector<std::string>& flags) {
  call.refuse_any_of(config_flags_and({"plain"}),
                     "this applies to a simulated handler, not to a service file");
  const Output output(call, reports::format_names<reports::VerifyDocument>());
  studies::ServiceRequest request = request_for_service(call);
  const live::ServiceFile& service = request.plan.service;
  studies::world_of(request);
  const auto folder = call.value("save");
  if (folder) prepare_folder(folder->text);

  std::unique_ptr<ServiceStore> store;
  if (call.has("db")) store = std::make_unique<ServiceStore>(call, request);
  studies::ServiceResult found = search_and_list_what_was_unreachable(request, store.get());
  if (store) try_to_write(call, [&] { store->end_search(found); });

  for (studies::ServiceFinding& finding : found.findings) {
    finding.scenario_text =
        harness::with_its_service(finding.scenario_text, service_as_seen_from(folder, service),
                                  finding.settle, finding.cases);
  }
  std::vector<std::string> paths;
  const auto save_findings = [&] {
    for (const studies::ServiceFinding& finding : found.findings) {
      studies::Counterexample example{.text = finding.scenario_text};
      example.scenario = finding.confirmation.played.scenario;
      paths.push_back(save_counterexample(folder->text, example));
    }
  };
  if (folder && !try_to_write(call, save_findings)) paths.clear();
  std::string command = "idemsim verify " + reports::path_word(service.path);
  for (const std::string& flag : flags) command += " " + flag;
  const reports::SearchedService searched{service.name(), service.path, command};
  const reports::VerifyDocument document = reports::document_of(searched, found, paths);
  // A second format would take a second search, so the page is saved beside the findings.
  if (folder) {
    try_to_write(call, [&] {
      request.plan.say("The report is in " +
                       write_under_a_free_name(folder->text, "report", ".html",
                                               reports::render(document, "html")));
    });
  }
  if (store) try_to_write(call, [&] { store->save(searched, found, paths, document); });
  output.write(document);
  return exit_for(document.result.verdict_on_the_rest());
}

#else

Exit verify_service(const Invocation& call, const std::vector<std::string>& /*flags*/) {
  throw InputError(
      call.operands.front() +
      ": a service needs real servers, and this idemsim was built without `live`. In a "
      "checkout, run scripts/setup-live. The tarball and the .deb include it");
}

#endif

}  // namespace idemsim::cli
