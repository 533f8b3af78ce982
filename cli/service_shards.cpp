#include "cli/service_shards.hpp"

#include <map>

#include <fmt/format.h>

#include "reports/documents/service_document.hpp"

namespace idemsim::cli {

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
  return exit_for(document.result.verdict_on_the_rest());
}

}  // namespace idemsim::cli
