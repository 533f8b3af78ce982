// Joins the shards of a real service's search. They run on different machines, so each confirms its
// own findings and saves its whole result.
#pragma once

#include "cli/campaign.hpp"

namespace idemsim::cli {

inline constexpr std::string_view service_shards_kind = "verify-service-shards";

/// A shard may be run again after the service has changed, and only its latest run counts. So its
/// units are "SHARD/TIME/begun" and "SHARD/TIME/result", and the last in order of key decides.
inline constexpr std::string_view result_of_a_run = "result";

/// As `CampaignKind::merge`.
Exit merge_service_shards(const std::string& plan, harness::Campaign& campaign, unsigned jobs,
                          const Output& output);

}  // namespace idemsim::cli
