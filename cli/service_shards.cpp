#include "cli/service_shards.hpp"

#include <chrono>

#include <fmt/format.h>

#include "cli/service_store.hpp"
#include "reports/data/stored_service.hpp"

namespace idemsim::cli {
namespace {

// A shard may be run again after the service has changed, and only its latest run counts. So its
// units are "SHARD/TIME/begun" and "SHARD/TIME/result", and the last in order of key decides.
constexpr std::string_view result_of_a_run = "result";

}  // namespace

#ifdef IDEMSIM_LIVE

ShardStore::ShardStore(const Invocation& call, studies::ServiceRequest& request)
    : service_(request.plan.service),
      code_(request.plan.file_log = scratch_.log("files")),
      campaign_(open_campaign(call,
                              [&request]() -> harness::CampaignPlan {
                                return {
                                    .kind = std::string(service_shards_kind),
                                    .fingerprint = harness::fingerprint_of(fmt::format(
                                        "{} shards {}", request.shard.count, contents_of(request))),
                                    .json = fmt::format(R"({{"kind":"{}"}})", service_shards_kind)};
                              })),
      // determinism: the time only tells the later of two runs.
      key_(fmt::format("{}/{:020}/", request.shard.number,
                       std::chrono::system_clock::now().time_since_epoch().count())) {
  campaign_.record(key_ + "begun", "null");
  campaign_.end_shard(/*finished=*/false);
}

void ShardStore::save(const reports::SearchedService& searched, const studies::ServiceResult& found,
                      const reports::VerifyDocument& document) {
  reports::ServiceShard shard{.service = searched,
                              .coverage = found.coverage,
                              .code = code_.hashes(service_.folder, service_.command)};
  for (std::size_t place = 0; place < found.findings.size(); ++place)
    shard.findings.emplace_back(found.findings[place].kind, document.findings[place]);
  campaign_.record(key_ + std::string(result_of_a_run), reports::to_stored(shard));
  campaign_.end_shard(!found.coverage.interrupted);
}

#endif

Exit merge_service_shards(const std::string& /*plan*/, harness::Campaign& campaign,
                          unsigned /*jobs*/, const Output& output) {
  std::map<std::string, std::string> latest_keys;
  for (const auto& [key, json] : campaign.earlier_units())
    latest_keys[key.substr(0, key.find('/'))] = key;

  std::vector<reports::ServiceShard> shards;
  for (const auto& [number, key] : latest_keys) {
    if (!key.ends_with(result_of_a_run))
      throw InputError(
          fmt::format("the latest run of shard {} has no result; run it again", number));
    shards.push_back(reports::from_stored<reports::ServiceShard>(*campaign.recall(key)));
  }
  if (shards.empty()) throw InputError("the stores have lost their results; run the shards again");

  const reports::VerifyDocument document = reports::document_of(shards);
  if (campaign.has_store()) campaign.save_result(reports::stored_verification(document));
  output.write(document);
  return exit_for(document.result.verdict);
}

}  // namespace idemsim::cli
