#include "cli/command.hpp"

#include <thread>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::cli {
namespace {

namespace po = boost::program_options;

[[noreturn]] void refuse(const Command& command, std::string_view cause) {
  throw InputError(fmt::format("{} (see `idemsim {} --help`)", cause, command.name));
}

std::vector<po::option> split(const Command& command, const std::vector<std::string>& arguments) {
  po::options_description known;
  known.add_options()("help,h", "");
  for (const Flag& flag : command.flags) {
    const std::string name(flag.name);
    flag.value_name.empty() ? known.add_options()(name.c_str(), "")
                            : known.add_options()(name.c_str(), po::value<std::string>(), "");
  }
  try {
    // Abbreviated flags are refused, because one that works today could break when a flag is added.
    constexpr int style =
        po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(arguments).options(known).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> spelt;
    spelt.reserve(command.flags.size());
    for (const Flag& flag : command.flags) spelt.push_back(fmt::format("--{}", flag.name));
    const std::string given = error.get_option_name();
    refuse(command, harness::unknown("flag", given.substr(0, given.find('=')),
                                     std::vector<std::string_view>(spelt.begin(), spelt.end())));
  } catch (const po::error& error) {
    refuse(command, error.what());
  }
}

}  // namespace

std::vector<Flag> with_config_flags(std::vector<Flag> flags) {
  const auto config = std::ranges::find(flags, config_flag.name, &Flag::name);
  flags.insert(config == flags.end() ? flags.begin() : config + 1,
               flags_for_reading_a_config.begin(), flags_for_reading_a_config.end());
  return flags;
}

std::vector<std::string_view> config_flags_and(std::initializer_list<std::string_view> others) {
  std::vector names{config_flag.name};
  for (const Flag& flag : flags_for_reading_a_config) names.push_back(flag.name);
  names.insert(names.end(), others);
  return names;
}

Invocation parse(const Command& command, const std::vector<std::string>& arguments,
                 std::ostream& out, std::ostream& err) {
  Invocation invocation{.out = out, .err = err};
  for (const po::option& option : split(command, arguments)) {
    auto& values =
        option.position_key >= 0 ? invocation.operands : invocation.flags[option.string_key];
    values.insert(values.end(), option.value.begin(), option.value.end());
  }
  if (invocation.has("help")) return invocation;

  for (const Flag& flag : command.flags) {
    if (!flag.repeats && invocation.values(flag.name).size() > 1) {
      refuse(command, fmt::format("--{} is given more than once", flag.name));
    }
  }
  if (invocation.operands.size() < command.least_operands) {
    refuse(command, fmt::format("{} needs {}", command.name, command.operands));
  }
  if (invocation.operands.size() > command.most_operands) {
    refuse(command,
           fmt::format("unexpected argument \"{}\"", invocation.operands[command.most_operands]));
  }
  return invocation;
}

std::string help_for(const Command& command) {
  std::string text = fmt::format("Usage: idemsim {} [FLAGS] {}\n\n{}.\n\n{}\nFlags:\n",
                                 command.name, command.operands, command.summary, command.details);
  for (const Flag& flag : command.flags) {
    text += hanging(fmt::format("  {:<20} ", fmt::format("--{} {}", flag.name, flag.value_name)),
                    flag.help);
  }
  return text;
}

std::vector<harness::Value> Invocation::values(std::string_view flag) const {
  std::vector<harness::Value> all;
  if (const auto found = flags.find(flag); found != flags.end()) {
    for (const std::string& text : found->second) {
      all.push_back(harness::flag_value(text, fmt::format("--{}", flag)));
    }
  }
  return all;
}

std::optional<harness::Value> Invocation::value(std::string_view flag) const {
  std::vector<harness::Value> all = values(flag);
  return all.empty() ? std::nullopt : std::optional(std::move(all.front()));
}

std::string_view Invocation::format(harness::Words formats) const {
  const auto given = value("format");
  return formats[given ? harness::read_choice(*given, "format", formats) : 0];
}

harness::config::Choices Invocation::config_choices() const {
  harness::config::Choices choices{.binding = value("binding"), .given = overrides()};
  if (const auto file = value("env-file")) choices.variables_file = file->text;
  for (const harness::Value& list : values("profile")) {
    for (const harness::Value& name : harness::read_list(list))
      choices.profiles.push_back(harness::read_name(name));
  }
  for (const harness::Value& key : values("ignore")) choices.ignored_keys.push_back(key.text);
  if (const auto dialect = value("dialect"))
    choices.dialect = harness::read_enum<harness::config::Dialect>(*dialect, "dialect");
  choices.environment = [](const std::string& name) -> std::optional<std::string> {
    const char* text = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): one thread.
    return text == nullptr ? std::nullopt : std::optional<std::string>(text);
  };
  return choices;
}

std::vector<harness::config::Import> Invocation::configs() const {
  std::vector<harness::config::Import> all;
  for (const harness::Value& path : values("config")) {
    all.push_back(harness::config::import_file(path.text, config_choices()));
    warn(all.back().warnings);
    for (const std::string& part : all.back().not_understood)
      err << "not understood: " << printable(part) << '\n';
  }
  if (all.empty()) refuse_any_of(config_flags_and({}), "this needs --config FILE");
  return all;
}

std::vector<std::string> Invocation::as_typed(const std::vector<std::string_view>& names) const {
  std::vector<std::string> words;
  for (const std::string_view name : names) {
    if (has(name) && values(name).empty()) words.push_back(fmt::format("--{}", name));
    for (const harness::Value& given : values(name)) {
      // A value such as -crash would be taken for a flag if it stood alone.
      words.push_back(fmt::format("--{}{}{}", name, given.text.starts_with('-') ? '=' : ' ',
                                  shell_word(given.text)));
    }
  }
  return words;
}

void Invocation::refuse_any_of(const std::vector<std::string_view>& names,
                               std::string_view cause) const {
  for (const std::string_view name : names) {
    if (has(name)) throw InputError(fmt::format("--{}: {}", name, cause));
  }
}

std::vector<harness::Override> Invocation::overrides() const {
  std::vector<harness::Override> all;
  for (const harness::Value& assignment : values("set"))
    all.push_back(harness::parse_override(assignment.text));
  if (const auto seed = value("seed")) all.push_back(harness::make_override("seed", *seed));
  return all;
}

std::uint32_t Invocation::seeds(std::uint32_t otherwise) const {
  const auto given = value("seeds");
  return given
             ? static_cast<std::uint32_t>(harness::read_integer(*given, 1, harness::limits::seeds))
             : otherwise;
}

unsigned Invocation::jobs() const {
  const auto given = value("jobs");
  return given ? static_cast<unsigned>(harness::read_integer(*given, 1, harness::limits::jobs))
               : std::max(1U, std::thread::hardware_concurrency());
}

LoadedScenario::LoadedScenario(const Invocation& call)
    : file(harness::ScenarioFile::load(call.operands.front(), call.has("service")
                                                                  ? harness::PlayedOn::service
                                                                  : harness::PlayedOn::simulator)),
      overrides(call.overrides()) {
  for (const auto& config : call.configs()) {
    overrides = config.under(file, overrides);
    not_understood = config.not_understood;
    if (harness::config::keeps_its_error_policy(file, overrides))
      warnings.push_back(file.source() +
                         ": this scenario states an error policy, which is used in place of the "
                         "framework's default");
  }
  if (const auto strategy = call.value("strategy")) {
    overrides.insert(overrides.begin(), harness::make_override("strategy", *strategy));
  }
  scenario = file.read(overrides, warnings);
  call.warn(warnings);
}

Exit exit_for(Verdict verdict) {
  if (verdict == Verdict::inconclusive) return Exit::inconclusive;
  return verdict == Verdict::safe ? Exit::ok : Exit::violated;
}

void Invocation::warn(const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) err << "warning: " << printable(warning) << '\n';
}

}  // namespace idemsim::cli
