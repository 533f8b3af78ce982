// Finds scenario files on disk or among the built-in ones, and reads each into a Scenario.
#include "harness/format/scenario/scenario_file.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "harness/format/json/file_names.hpp"
#include "harness/format/json/input_file.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/expectation.hpp"
#include "harness/format/scenario/handler_settings.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/format/scenario/service_finding.hpp"
#include "harness/format/settings/settings.hpp"
#include "harness/spec/limits.hpp"
#include "scenarios/embedded.hpp"

namespace idemsim::harness {
namespace {

namespace fs = std::filesystem;

constexpr int newest_format = 1;

std::vector<std::string> files_below(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    const Value extension = flag_value(path.extension().string(), "");
    std::error_code dangling;  // Reading the file reports it.
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((is_word(extension, ".json") || is_word(extension, ".jsonc")) &&
               path.stem().extension() != ".schema" && !names_a_service_file(path.string()) &&
               !entry->is_directory(dangling)) {
      paths.push_back(path.string());
    }
  }
  if (error) throw InputError(fmt::format("{}: cannot be read: {}", folder, error.message()));
  if (paths.empty()) throw InputError(folder + ": this folder holds no .json or .jsonc file");
  std::ranges::sort(paths);
  return paths;
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

void require_format(const Value& root) {
  const Value* format = root.find("format");
  if (format != nullptr && read_count(*format) > newest_format) {
    format->refuse(
        fmt::format("this file needs a newer idemsim; this one reads format {}", newest_format));
  }
}

Scenario read_scenario(const FilledScenario& filled, const std::string& source,
                       std::vector<std::string>& warnings) {
  const Value& root = filled.for_the_first_application;
  require_format(root);
  Scenario scenario;
  scenario.name = fs::path(source).stem().string();
  read_settings(root, scenario);
  check_kafka_settings(root, scenario, warnings);
  read_workload(required(root, "workload"), scenario);
  const Value* strategy = root.find("strategy");
  scenario.strategy =
      read_strategy(strategy != nullptr ? *strategy : flag_value("none", ""), scenario);
  read_pipeline(filled.for_the_pipeline, scenario, warnings);
  if (scenario.strategy.has_relay() && !add_relay(scenario)) {
    required(required(root, "group"), "members")
        .refuse(
            R"(the outbox strategy uses the name "relay" for its relay process; give this member another name)");
  }
  if (const Value* script = root.find("script")) read_script(*script, scenario);

  if (scenario.redis.client == redis::ClientKind::jedis &&
      required(root, "redis").find("timeout") == nullptr) {
    scenario.redis.timeout = std::chrono::seconds(2);
  }
  const bool declines = scenario.workload.declined_share > 0 ||
                        std::ranges::any_of(scenario.workload.listed, &Payment::declined);
  if (declines && scenario.charge != ChargeKind::gateway) {
    warnings.push_back(required(root, "workload")
                           .place.describe("no order will be declined, because only a gateway "
                                           "declines and this scenario has charge=" +
                                           std::string(name_of(scenario.charge))));
  }
  const kafka::ClientSettings& client = scenario.kafka.client;
  if (std::ssize(scenario.consumers) * client.concurrency * client.workers > limits::threads) {
    required(root, "client")
        .refuse(fmt::format("consumers x concurrency x workers comes to more than the limit of {} "
                            "handler threads; lower one of them",
                            limits::threads));
  }
  return scenario;
}

}  // namespace

ScenarioFile::ScenarioFile(std::string_view text, std::string source, PlayedOn on)
    : source_(std::move(source)), root_(parse_json(text, source_)) {
  require_object(root_);
  if (const Value* command = root_.find("command")) {
    command->refuse(
        "this is a service file, and not a scenario. Give it to `idemsim verify`, or to `idemsim "
        "live` with --service");
  }
  require_format(root_);
  if (on == PlayedOn::simulator) refuse_a_finding_of_a_service(root_, source_);
  for (Value& member : root_.items) {
    if (member.key == "strategy") member = with_handler_read(std::move(member));
    if (member.key == "applications") member = with_handlers_read(std::move(member));
  }
  // Validate "expect" now, so that every command reports an error in it, and not only `check`.
  read_expectations(root_);
}

ScenarioFile ScenarioFile::load(const std::string& path_or_name, PlayedOn on) {
  std::error_code error;
  const fs::file_type type = fs::status(path_or_name, error).type();
  if (type != fs::file_type::not_found && type != fs::file_type::directory) {
    return {read_file(path_or_name), path_or_name, on};
  }
  std::vector<std::string_view> known;
  for (const auto& [name, folder, text] : scenarios::embedded()) {
    if (name == path_or_name) return {text, path_or_name};
    known.push_back(name);
  }
  if (type == fs::file_type::directory) {
    throw InputError(path_or_name + ": this is a folder; name one scenario file");
  }
  if (path_or_name.find_first_of("./") != std::string::npos) {
    throw InputError(path_or_name + ": there is no such file");
  }
  throw InputError(unknown("file or built-in scenario", path_or_name, known));
}

std::vector<ScenarioFile> ScenarioFile::load_all(std::span<const std::string> paths_or_names,
                                                 PlayedOn on) {
  std::vector<ScenarioFile> files;
  for (const std::string& given : paths_or_names) {
    if (!is_folder(given)) {
      files.push_back(load(given, on));
      continue;
    }
    for (const std::string& path : files_below(given))
      files.emplace_back(read_file(path), path, on);
  }
  return files;
}

ScenarioFile ScenarioFile::built_in_named(const std::string& name) {
  return {text_of(scenarios::embedded(), name), name};
}

std::vector<ScenarioFile> ScenarioFile::built_in(std::string_view collection) {
  std::vector<ScenarioFile> files;
  for (const auto& [name, folder, text] : scenarios::embedded()) {
    if (folder == collection) files.emplace_back(text, std::string(name));
  }
  return files;
}

Scenario ScenarioFile::read(std::span<const Override> overrides,
                            std::vector<std::string>& warnings) const {
  std::vector<std::string> raised;
  Scenario scenario =
      read_scenario(with_stated_settings(with_overrides(root_, overrides)), source_, raised);
  for (std::string& warning : raised) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
  }
  return scenario;
}

Scenario ScenarioFile::read(std::span<const Override> overrides) const {
  std::vector<std::string> ignored_warnings;
  return read(overrides, ignored_warnings);
}

}  // namespace idemsim::harness
