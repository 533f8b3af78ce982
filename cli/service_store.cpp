#include "cli/service_store.hpp"

#include <fmt/format.h>

#include "live/servers/child_process.hpp"
#include "reports/data/stored_service.hpp"

namespace idemsim::cli {

#ifdef IDEMSIM_LIVE
namespace {

// All that is known to affect the cases before the service has run. A jar that has been built again
// would be noticed later too, but naming it here saves opening a campaign for each earlier build.
std::string inputs_of(const studies::ServiceRequest& request) {
  const live::ServiceFile& service = request.plan.service;
  std::string inputs = service.folder.string() + " " + contents_of(request);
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

std::string contents_of(const studies::ServiceRequest& request) {
  const live::ServiceFile& service = request.plan.service;
  return fmt::format(
      "{} {} {} {} {} {}", service.contents, service.setup.sql ? service.setup.sql->text : "",
      harness::contents_of(studies::world_file(), request.settings), request.faults.to_string(),
      request.max_faults.value_or(2), request.longest.count());
}

// Each version of the code has a campaign of its own, so that `report` shows no other's result.
ServiceStore::ServiceStore(const Invocation& call, studies::ServiceRequest& request)
    : code_(request.plan.file_log = scratch_.log("files")) {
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
