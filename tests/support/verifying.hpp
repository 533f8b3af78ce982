// Requests for `verify`, and ways to look at its findings.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "harness/format/scenario/lua_reader.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim::test {

inline std::filesystem::path sample_handlers() { return IDEMSIM_SOURCE_DIR "/tests/handlers"; }

/// Nothing is stated but `settings`.
inline studies::VerifyRequest request_with_defaults(const std::string& handler,
                                                    const std::vector<std::string>& settings = {}) {
  studies::VerifyRequest request{
      .strategy = harness::with_handler_read(harness::flag_value(handler, "test")),
      .find_fixes = false};
  for (const std::string& setting : settings)
    request.settings.push_back(harness::parse_override(setting));
  return request;
}

/// The error policy and the timeouts are stated as in a file that `idemsim new` writes.
inline studies::VerifyRequest request_for(const std::string& handler,
                                          std::vector<std::string> settings = {}) {
  settings.insert(
      settings.begin(),
      {"client.max_attempts=unlimited", "client.on_exhausted=dead-letter", "database.timeout=30s",
       "gateway.timeout=80s", "gateway.http_retries=0", "consumer.auto.offset.reset=earliest"});
  return request_with_defaults(handler, settings);
}

/// Also checks that the file of every finding shows its violation, unedited.
inline studies::Verification verified(const studies::VerifyRequest& request) {
  studies::Verification result = studies::verify(request, {});
  for (const studies::VerifyFinding& finding : result.findings) {
    const harness::Scenario saved =
        harness::ScenarioFile(finding.counterexample.text, "saved").read();
    EXPECT_NE(harness::SimulatedExecutor().run(saved).find(finding.violation), nullptr);
  }
  return result;
}

inline std::size_t count_of(const studies::Verification& result, Violation violation,
                            studies::Cause cause) {
  return std::ranges::count_if(result.findings, [&](const studies::VerifyFinding& finding) {
    return finding.violation == violation && finding.cause == cause;
  });
}

}  // namespace idemsim::test
