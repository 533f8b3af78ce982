#include "reports/data/sarif.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/campaign/fingerprint.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/text/verify_text.hpp"
#include "sim/hash.hpp"

namespace idemsim::reports {
namespace {

// Even in plain text, SARIF takes [text](target) for a link, and {0} for an argument.
Json message_of(const std::vector<std::string>& paragraphs) {
  std::string text;
  for (const std::string& paragraph : paragraphs) {
    if (!text.empty()) text += "\n\n";
    for (const char letter : printable(paragraph)) {
      if (letter == '[' || letter == ']' || letter == '\\') text += '\\';
      if (letter == '{' || letter == '}') text += letter;
      text += letter;
    }
  }
  return {{"text", text}};
}

std::string uri_of(const std::string& file) {
  constexpr std::string_view unreserved =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char byte : path.generic_string()) {
    uri += unreserved.find(byte) != unreserved.npos
               ? std::string(1, byte)
               : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return uri;
}

Json result_of(const VerifyDocument::Finding& finding) {
  std::vector<std::string> paragraphs{finding.summary};
  if (!finding.reason.empty()) paragraphs.push_back("Cause: " + finding.reason);
  if (finding.fix) paragraphs.push_back("Fix: " + fix_sentence(*finding.fix));
  for (const std::string& way : other_ways_of(finding, 3)) paragraphs.push_back("Also: " + way);
  const std::string_view rule = harness::name_of(finding.violation);
  // A code host follows a finding from one commit to the next by this, so it has no line number.
  const std::uint64_t fingerprint = sim::key_of(
      sim::hash_text(rule), finding.cause,
      sim::hash_text(finding.file + finding.code +
                     (finding.code.empty() && finding.fix ? finding.fix->description : "")));
  Json result{{"ruleId", rule},
              {"level", finding.is_accepted ? "note" : "error"},
              {"message", message_of(paragraphs)},
              {"partialFingerprints", {{"idemsim/v1", fmt::format("{:016x}", fingerprint)}}}};
  if (!finding.file.empty()) {
    Json& location = result["locations"][0]["physicalLocation"];
    location["artifactLocation"]["uri"] = uri_of(finding.file);
    location["region"]["startLine"] = std::max(finding.line, 1);
  }
  if (finding.is_accepted) result["suppressions"][0]["kind"] = "external";
  return result;
}

}  // namespace

std::string verify_sarif(const VerifyDocument& document) {
  Json rules = Json::array();
  Json results = Json::array();
  for (const VerifyDocument::Finding& finding : document.findings) {
    if (finding.is_limit()) continue;
    const Json rule{{"id", harness::name_of(finding.violation)}};
    if (std::count(rules.begin(), rules.end(), rule) == 0) rules.push_back(rule);
    results.push_back(result_of(finding));
  }
  // A search that was cut short must not look like one that found nothing.
  const bool has_a_verdict = document.result.verdict_on_the_rest() != Verdict::inconclusive;
  Json run;
  run["tool"]["driver"] = {
      {"name", "idemsim"}, {"version", harness::program_version()}, {"rules", rules}};
  Json& invocation = run["invocations"][0];
  invocation["commandLine"] = document.command;
  invocation["executionSuccessful"] = has_a_verdict;
  invocation["toolExecutionNotifications"][0] = {
      {"level", has_a_verdict ? "note" : "error"},
      {"message", message_of({document.result.summary})}};
  run["results"] = results;
  return finished({{"version", "2.1.0"}, {"runs", Json::array({run})}});
}

}  // namespace idemsim::reports
