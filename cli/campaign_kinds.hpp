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
  /// Set if `merge` simulates as well. Such a merge cannot use the work units of another build, so
  /// it starts again from the plan that this returns, which is the stored plan for this build.
  harness::CampaignPlan (*plan_again)(const std::string& plan);
};

/// Throws an InputError, which names `store`, for a kind that this version does not know.
const CampaignKind& campaign_kind(std::string_view name, const std::string& store);

/// Such as "a.db was written by another build of idemsim (0.1.0; this is 0.1.0+5f2c9a41d07b3e68)".
std::string written_by_another_build(const std::string& store, const harness::CampaignPlan& plan);

}  // namespace idemsim::cli
