// The stores of the shards of a real service's search. Shards run on different machines, so each
// confirms its own findings and saves its whole result.
#pragma once

#include "cli/campaign.hpp"
#include "live/servers/code_files.hpp"
#include "live/servers/workspace.hpp"
#include "reports/documents/service_document.hpp"
#include "studies/service/service_search.hpp"

namespace idemsim::cli {

inline constexpr std::string_view service_shards_kind = "verify-service-shards";

class ShardStore {
 public:
  /// Opens the store that --db names, and makes `request` log the files that the service uses.
  ShardStore(const Invocation& call, studies::ServiceRequest& request);

  /// `document` is the report of `found`.
  void save(const reports::SearchedService& searched, const studies::ServiceResult& found,
            const reports::VerifyDocument& document);

 private:
  const live::ServiceFile& service_;
  live::Workspace scratch_;
  live::CodeFiles code_;
  harness::Campaign campaign_;
  std::string key_;
};

/// As `CampaignKind::merge`.
Exit merge_service_shards(const std::string& plan, harness::Campaign& campaign, unsigned jobs,
                          const Output& output);

}  // namespace idemsim::cli
