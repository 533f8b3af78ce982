#include "reports/data/stored_verify.hpp"

#include <set>

namespace idemsim::reports {

harness::StoredResult stored_verification(const VerifyDocument& document) {
  harness::StoredResult stored{to_stored(document)};
  std::set<Violation> seen;
  for (const VerifyDocument::Finding& finding : document.findings) {
    if (finding.is_limit() || !seen.insert(finding.violation).second) continue;
    stored.counterexamples.push_back(
        {std::string(harness::name_of(finding.violation)), finding.faults, finding.scenario});
  }
  return stored;
}

}  // namespace idemsim::reports
