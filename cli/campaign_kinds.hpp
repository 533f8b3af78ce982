// What `report` and `merge` know about each command that takes --db. To give a new command both,
// add its row to the table in campaign_kinds.cpp.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/output.hpp"
#include "harness/campaign/campaign.hpp"

namespace idemsim::cli {

struct CampaignKind {
  /// The name of the command, as stores keep it.
  std::string_view name;
  std::vector<std::string_view> formats;
  /// Writes a stored result.
  void (*report)(const std::string& result, const Output& output);
  /// Makes the result from the units of all the shards, and saves and writes it. Null if the
  /// command has no --shard.
  Exit (*merge)(const std::string& plan, harness::Campaign& campaign, unsigned jobs,
                const Output& output);
};

/// Throws an InputError, which names `store`, for a kind that this version does not know.
const CampaignKind& campaign_kind(std::string_view name, const std::string& store);

}  // namespace idemsim::cli
