// How a command declares its flags and help, and the parsed command line that it receives.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "harness/config/import/import.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "idemsim/verdict.hpp"

namespace idemsim::cli {

enum class Exit : std::uint8_t {
  ok = 0,
  violated = 1,
  bad_input = 2,
  inconclusive = 3,
  our_bug = 70
};

struct Flag {
  std::string_view name;
  /// Empty for a flag that takes no value.
  std::string_view value_name;
  std::string_view help;
  bool repeats = false;
};

inline constexpr Flag set_flag{"set", "KEY=VALUE",
                               "Change a setting, as in --set charge=database or --set "
                               "strategy.ttl=1h. May be repeated; see `idemsim list settings`",
                               true};
inline constexpr Flag seed_flag{"seed", "N", "Use this seed in place of the scenario's"};
inline constexpr Flag strategy_flag{"strategy", "NAME",
                                    "Replace the scenario's strategy and its options with a "
                                    "built-in one, or with a handler in a FILE.lua"};
inline constexpr Flag config_flag{"config", "FILE",
                                  "Take settings from a real configuration file. They override the "
                                  "scenario's settings, and --set overrides them"};
/// These say how to read a configuration file.
inline constexpr auto flags_for_reading_a_config = std::to_array<Flag>({
    {"profile", "NAMES", "The profiles that are active", true},
    {"binding", "NAME",
     "The Spring Cloud Stream binding, Quarkus channel, Micronaut consumer or container to take "
     "settings from"},
    {"env-file", "FILE",
     "Apply the variables of a .env file, a Kubernetes manifest, a Compose file or a chart's "
     "values to the configuration"},
    {"dialect", "NAME",
     "Read the configuration file as spring, cloud-stream, quarkus, micronaut, java or librdkafka"},
    {"ignore", "KEY",
     "Leave out a key of the configuration that was not understood, so that it does not make the "
     "result inconclusive. May be repeated",
     true},
});
inline constexpr Flag jobs_flag{
    "jobs", "N", "Use N threads (default: all cores). The result does not depend on N"};
inline constexpr Flag format_flag{"format", "text|json", "How to print the result (default: text)"};

/// Adds `flags_for_reading_a_config` after --config or, if there is no such flag, at the start.
std::vector<Flag> with_config_flags(std::vector<Flag> flags);
/// The names of --config, of `flags_for_reading_a_config` and then of `others`.
std::vector<std::string_view> config_flags_and(std::initializer_list<std::string_view> others);

struct Invocation {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;
  std::ostream& out;
  std::ostream& err;
  /// Why each file of results could not be written. They are reported when the command has ended.
  mutable std::vector<std::string> failed_writes;

  bool has(std::string_view flag) const { return flags.contains(flag); }
  std::vector<harness::Value> values(std::string_view flag) const;
  std::optional<harness::Value> value(std::string_view flag) const;

  /// The element of `formats` that --format names, or the first one if the flag is not given.
  std::string_view format(harness::Words formats) const;
  bool wants_json() const { return format(harness::spellings("text", "json")) == "json"; }
  /// From --set and --seed.
  std::vector<harness::Override> overrides() const;
  harness::config::Choices config_choices() const;
  /// Reads each --config, and prints its warnings and what it did not understand.
  std::vector<harness::config::Import> configs() const;
  /// Each of these flags that is given, with its value, as it would be typed in a shell.
  std::vector<std::string> as_typed(const std::vector<std::string_view>& names) const;
  /// Throws an InputError with this cause if any of these flags is given.
  void refuse_any_of(const std::vector<std::string_view>& names, std::string_view cause) const;
  std::uint32_t seeds(std::uint32_t otherwise) const;
  unsigned jobs() const;
  void warn(const std::vector<std::string>& warnings) const;
};

/// The one scenario that a command is about, with --strategy, --config, --set and --seed
/// applied to it.
struct LoadedScenario {
  explicit LoadedScenario(const Invocation& call);

  harness::ScenarioFile file;
  std::vector<harness::Override> overrides;
  harness::Scenario scenario;
  /// These have already been printed.
  std::vector<std::string> warnings;
  /// As `Import::not_understood`. The command passes this on to its result.
  std::vector<std::string> not_understood;
};

Exit exit_for(Verdict verdict);

struct Command {
  std::string_view name;
  std::string_view operands;
  std::size_t least_operands;
  std::size_t most_operands;
  std::string_view summary;
  /// The help below the summary, already wrapped to 80 columns.
  std::string_view details;
  std::vector<Flag> flags;
  Exit (*execute)(const Invocation&);
};

Command verify_command();
Command run_command();
Command check_command();
Command compare_command();
Command explore_command();
Command explain_command();
Command sweep_command();
Command report_command();
Command merge_command();
Command learn_command();
Command live_command();
Command config_command();
Command new_command();
Command list_command();

/// Throws an InputError for a mistake in usage.
Invocation parse(const Command& command, const std::vector<std::string>& arguments,
                 std::ostream& out, std::ostream& err);
std::string help_for(const Command& command);

}  // namespace idemsim::cli
