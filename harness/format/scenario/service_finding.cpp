#include "harness/format/scenario/service_finding.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::harness {
namespace {

// A finding that version 0.1 saved has no "service". It is known by its description, and by the
// nine-digit order ids that only the search of a service gives.
bool is_an_unmarked_finding(const Value& root) {
  const Value* description = root.find("description");
  const Value* workload = root.find("workload");
  const Value* orders = workload != nullptr ? workload->find("orders") : nullptr;
  if (description == nullptr || orders == nullptr || orders->items.empty()) return false;
  const Value* id = orders->items.front().find("id");
  return id != nullptr && id->text.size() == 9 && id->text.starts_with("7300") &&
         description->text.starts_with("An order ") &&
         description->text.find(" after th") != std::string::npos;
}

std::string service_file_of(const Value* service, const std::string& source) {
  const Value* file = service != nullptr ? service->find("file") : nullptr;
  if (file == nullptr) return "NAME.service.json";
  const std::filesystem::path beside = std::filesystem::path(source).parent_path() / file->text;
  std::error_code missing;
  return std::filesystem::exists(beside.lexically_normal(), missing)
             ? beside.lexically_normal().string()
             : file->text;
}

std::string json_string(const std::string& text) { return to_json(flag_value(text, "")); }

}  // namespace

std::string case_as_json(const FailedCase& failed) {
  std::vector<std::string> faults;
  faults.reserve(failed.faults.size());
  for (const FailedCase::Fault& fault : failed.faults) {
    faults.push_back(fmt::format(R"({{"fault": {}, "for": "{}"}})", json_string(fault.name),
                                 format_duration(fault.length)));
  }
  return fmt::format(R"({{"harm": {}, "world": {}, "faults": [{}]}})", json_string(failed.harm),
                     json_string(failed.world), fmt::join(faults, ", "));
}

std::string with_its_service(std::string scenario_text, const std::string& service_file,
                             std::optional<Duration> settle, std::span<const FailedCase> cases) {
  const std::size_t name = scenario_text.find("  \"name\": ");
  require(name != std::string::npos, "a written scenario has a name");
  std::string members = R"("file": )" + json_string(service_file);
  if (settle) members += fmt::format(R"(, "settle": "{}")", format_duration(*settle));
  std::vector<std::string> lines;
  std::ranges::transform(cases, std::back_inserter(lines), case_as_json);
  std::ranges::sort(lines);
  if (!lines.empty())
    members += fmt::format(", \"cases\": [\n    {}\n  ]", fmt::join(lines, ",\n    "));
  return scenario_text.insert(name, fmt::format("  \"service\": {{{}}},\n", members));
}

std::optional<Duration> settle_time_in(const Value& root) {
  const Value* service = root.find("service");
  const Value* settle = service != nullptr ? service->find("settle") : nullptr;
  return settle != nullptr ? std::optional(read_duration(*settle)) : std::nullopt;
}

std::vector<FailedCase> failed_cases_in(const Value& root) {
  const Value* service = root.find("service");
  const Value* listed = service != nullptr ? service->find("cases") : nullptr;
  std::vector<FailedCase> cases;
  if (listed == nullptr) return cases;
  for (const Value& item : read_list(*listed)) {
    require_keys(item, spellings("harm", "world", "faults"));
    FailedCase failed{read_text(required(item, "harm")), read_text(required(item, "world"))};
    for (const Value& fault : read_list(required(item, "faults"))) {
      require_keys(fault, spellings("fault", "for"));
      failed.faults.push_back(
          {read_text(required(fault, "fault")), read_duration(required(fault, "for"))});
    }
    cases.push_back(std::move(failed));
  }
  return cases;
}

void refuse_a_finding_of_a_service(const Value& root, const std::string& source) {
  const Value* service = root.find("service");
  if (service == nullptr && !is_an_unmarked_finding(root)) return;
  throw InputError(fmt::format(
      "{0}: this finding came from a real service, whose code the simulator does not have. Play it "
      "on that service with `idemsim live {1} --service {2}`, or test a repair with `idemsim check "
      "{1} --service {2}`",
      source, shell_word(source.starts_with('-') ? "./" + source : source),
      shell_word(service_file_of(service, source))));
}

}  // namespace idemsim::harness
