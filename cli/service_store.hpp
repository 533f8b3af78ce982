// The results store of the search of a real service. It keeps the cases together with the code that
// they were played on, so that a search never resumes on the cases of other code.
#pragma once

#include "cli/campaign.hpp"
#include "live/servers/code_files.hpp"
#include "live/servers/workspace.hpp"
#include "reports/documents/service_document.hpp"
#include "studies/service/service_search.hpp"

namespace idemsim::cli {

class ServiceStore final : public Journal<live::CaseSummary> {
 public:
  /// Opens the store that --db names, and makes `request` log the files that the service uses.
  ServiceStore(const Invocation& call, studies::ServiceRequest& request);

  bool is_mine(std::uint64_t /*unit*/) const override { return true; }
  std::optional<live::CaseSummary> recall(const std::string& key) const override;
  void record(const std::string& key, const live::CaseSummary& summary) override;

  /// The addresses that the service could not reach during the stored cases, which a resumed search
  /// may never meet again.
  const std::set<std::string>& unreachable() const { return unreachable_; }
  void add_unreachable(const std::string& address);

  /// Saves the remaining cases.
  void end_search(const studies::ServiceResult& found);
  /// `document` is the report of `found`. It is kept for `report` or, by a shard, for `merge`.
  void save(const reports::SearchedService& searched, const studies::ServiceResult& found,
            const std::vector<std::string>& paths, const reports::VerifyDocument& document);

 private:
  std::optional<std::string> a_changed_file();

  const live::ServiceFile& service_;
  live::Workspace scratch_;
  live::CodeFiles code_;
  std::optional<harness::Campaign> campaign_;
  /// How many lists of files the campaign has.
  int lists_ = 0;
  std::set<std::string> unreachable_;
  /// The cases count only on this machine. So a shard's result goes into a second campaign, which
  /// is the same on every machine.
  std::optional<harness::Campaign> shards_;
  std::string key_of_this_run_;
};

}  // namespace idemsim::cli
