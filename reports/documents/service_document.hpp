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

/// `paths` says where each finding was saved, and is empty if they were not saved.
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
