// The report of `verify` on a real service.
#pragma once

#include <map>
#include <span>

#include "reports/documents/verify_document.hpp"
#include "studies/service/service_result.hpp"

namespace idemsim::reports {

struct SearchedService {
  std::string name;
  /// The service file.
  std::string path;
  /// The command line that repeats the search.
  std::string command;
};

/// One for each of `found.findings`. `paths` says where each was saved, and is empty if they were
/// not.
std::vector<VerifyDocument::Finding> findings_of(const SearchedService& service,
                                                 const studies::ServiceResult& found,
                                                 const std::vector<std::string>& paths);
/// Findings with one cause are listed under the first of them.
VerifyDocument document_of(const SearchedService& service, const studies::ServiceResult& found,
                           const std::vector<std::string>& paths);

/// All that `merge` needs of one shard of a search, so that it needs neither servers nor the
/// service.
struct ServiceShard {
  SearchedService service;
  studies::ServiceCoverage coverage;
  /// Each with its `ServiceFinding::kind`.
  std::vector<std::pair<std::string, VerifyDocument::Finding>> findings;
  /// A hash of each of the service's files, by its path from the service file.
  std::map<std::string, std::string> code;
};

/// Throws an InputError if two shards ran different code.
VerifyDocument document_of(std::span<const ServiceShard> shards);

}  // namespace idemsim::reports
