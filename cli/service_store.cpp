#include "cli/service_store.hpp"

#include <chrono>

#include <fmt/format.h>

#include "cli/service_shards.hpp"
#include "live/servers/child_process.hpp"

namespace idemsim::cli {

#ifdef IDEMSIM_LIVE
namespace {

// The service file and the flags as one text, which is the same on every machine.
std::string contents_of(const studies::ServiceRequest& request) {
  std::string accepted;
  for (const harness::FailedCase& failed : request.accepted) accepted += case_as_json(failed);
  return fmt::format("{} {} {} {} {} {}{}", request.plan.service.all_contents(),
                     harness::contents_of(studies::world_file(), request.settings),
                     request.faults.to_string(), request.max_faults.value_or(2),
                     request.longest.value_or(Duration()).count(), request.plan.in_real_time,
                     accepted);
}

// All that is known to affect the cases before the service has run. A jar that has been built again
// would be noticed later too, but naming it here saves opening a campaign for each earlier build.
std::string inputs_of(const studies::ServiceRequest& request) {
  const live::ServiceFile& service = request.plan.service;
  std::string inputs = fmt::format("{} {} {}/{}", service.folder.string(), contents_of(request),
                                   request.shard.number, request.shard.count);
  for (const auto& [name, value] : live::inherited_variables(service.inherit_env)) {
    if (name != "TERM" && name != "TMPDIR") inputs += fmt::format(" {}={}", name, value);
  }
  for (const std::string& word : service.command) {
    std::error_code is_no_file;
    if (!std::filesystem::is_regular_file(service.folder / word, is_no_file)) continue;
    const auto written = std::filesystem::last_write_time(service.folder / word, is_no_file);
    inputs += fmt::format(" {}", static_cast<std::int64_t>(written.time_since_epoch().count()));
  }
  return inputs;
}

std::string key_of_list(int number) { return fmt::format("files/{}", number); }
std::string key_of_address(std::size_t number) { return fmt::format("unreachable/{}", number); }

}  // namespace

// Each version of the code has a campaign of its own, so that `report` shows no other's result.
ServiceStore::ServiceStore(const Invocation& call, studies::ServiceRequest& request)
    : service_(request.plan.service), code_(request.plan.file_log = scratch_.log("files")) {
  const std::string inputs = inputs_of(request);
  std::optional<std::string> last_change;
  for (int version = 0;; ++version) {
    campaign_.emplace(open_campaign(call, [&]() -> harness::CampaignPlan {
      return {.kind = "verify-service",
              .fingerprint = harness::fingerprint_of(fmt::format("{} {}", version, inputs)),
              .json = R"({"kind":"verify-service"})"};
    }));
    const std::optional<std::string> changed = a_changed_file();
    if (!changed) break;
    last_change = changed;
  }
  if (last_change && lists_ == 0) {
    request.plan.say(fmt::format(
        "The cases in the store are not used, because the service has changed since: {}",
        *last_change));
  }
  for (std::size_t number = 0; const std::string* json = campaign_->recall(key_of_address(number));
       ++number) {
    unreachable_.insert(read_unit<std::string>(*json));
  }
  if (request.shard.count == 1) return;
  // It is opened last, because `merge` reads the latest campaign of a store.
  shards_.emplace(open_campaign(call, [&request]() -> harness::CampaignPlan {
    return {.kind = std::string(service_shards_kind),
            .fingerprint = harness::fingerprint_of(
                fmt::format("{} shards {}", request.shard.count, contents_of(request))),
            .json = fmt::format(R"({{"kind":"{}"}})", service_shards_kind)};
  }));
  key_of_this_run_ = fmt::format("{}/{:020}/", request.shard.number,
                                 std::chrono::system_clock::now().time_since_epoch().count());
  shards_->record(key_of_this_run_ + "begun", "null");
  shards_->end_shard(/*finished=*/false);
}

void ServiceStore::end_search(const studies::ServiceResult& found) {
  campaign_->end_shard(!found.coverage.interrupted);
}

void ServiceStore::save(const reports::SearchedService& searched,
                        const studies::ServiceResult& found, const std::vector<std::string>& paths,
                        const reports::VerifyDocument& document) {
  if (!shards_) {
    if (!found.coverage.interrupted) campaign_->save_result(reports::stored_verification(document));
    return;
  }
  reports::ServiceShard shard{.service = searched,
                              .coverage = found.coverage,
                              .code = code_.hashes(service_.folder, service_.command)};
  for (reports::VerifyDocument::Finding& finding : reports::findings_of(searched, found, paths))
    shard.findings.emplace_back(found.findings[shard.findings.size()].kind, std::move(finding));
  shards_->record(key_of_this_run_ + std::string(result_of_a_run), reports::to_stored(shard));
  shards_->end_shard(!found.coverage.interrupted);
}

void ServiceStore::add_unreachable(const std::string& address) {
  const std::string key = key_of_address(unreachable_.size());
  if (unreachable_.insert(printable(address)).second)
    campaign_->record(key, reports::to_stored(printable(address)));
}

std::optional<std::string> ServiceStore::a_changed_file() {
  live::FileStamps stamps;
  for (lists_ = 0; const std::string* json = campaign_->recall(key_of_list(lists_)); ++lists_) {
    for (auto& [path, stamp] : read_unit<live::FileStamps>(*json)) stamps[path] = std::move(stamp);
  }
  return live::a_changed_file_among(stamps);
}

std::optional<live::CaseSummary> ServiceStore::recall(const std::string& key) const {
  const std::string* json = campaign_->recall(key);
  if (json == nullptr) return std::nullopt;
  return read_unit<live::CaseSummary>(*json);
}

// The files go first, so that a kill never leaves a case in the store without them.
void ServiceStore::record(const std::string& key, const live::CaseSummary& summary) {
  if (const live::FileStamps stamps = code_.newly_used(); !stamps.empty())
    campaign_->record(key_of_list(lists_++), reports::to_stored(stamps));
  campaign_->record(key, reports::to_stored(summary));
}

#endif

}  // namespace idemsim::cli
