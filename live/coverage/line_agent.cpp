#include "live/coverage/line_agent.hpp"

#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "live/coverage/line_log.hpp"

// The agent is part of the program, so that no installation can lack it.
asm(R"(
  .pushsection .rodata
idemsim_line_agent_begin:
  .incbin ")" IDEMSIM_LINE_AGENT R"("
idemsim_line_agent_end:
  .popsection)");
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the labels above.
extern "C" [[gnu::visibility("hidden")]] const char idemsim_line_agent_begin[],
    idemsim_line_agent_end[];

namespace idemsim::live {
namespace {

constexpr const char* agent_name = "libidemsim-lines.so";
constexpr const char* log_name = "lines.log";
constexpr const char* options_variable = "JAVA_TOOL_OPTIONS";
constexpr std::string_view option_lead = "-agentpath:";

// A JVM also prints the variable itself, whether or not it starts.
bool has_an_error_about_the_agent(const std::filesystem::path& log) {
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(agent_name) != line.npos && line.find(option_lead) == line.npos) return true;
  }
  return false;
}

}  // namespace

LineAgent::LineAgent(std::filesystem::path folder) : folder_(std::move(folder)) {
  // The JVM would take either of these for the end of the agent's path.
  if (folder_.string().find_first_of("=\"") != std::string::npos) return;
  std::ofstream(folder_ / agent_name, std::ios::binary)
      << std::string_view(+idemsim_line_agent_begin, +idemsim_line_agent_end);
  std::ofstream(folder_ / log_name).close();
}

void LineAgent::add_to(LaunchOptions& launch) const {
  if (std::error_code missing; !exists(folder_ / log_name, missing)) return;
  launch.variables[options_variable].insert(
      0, fmt::format(R"("{}{}={}" )", option_lead, (folder_ / agent_name).string(),
                     (folder_ / log_name).string()));
}

void LineAgent::note_the_end_of_start_up() {
  std::error_code missing;
  start_up_size_ = file_size(folder_ / log_name, missing);
}

std::vector<SourceLine> LineAgent::unreached_lines() const {
  const std::string log = (std::ostringstream() << std::ifstream(folder_ / log_name).rdbuf()).str();
  return unreached_lines_in(log, start_up_size_);
}

bool remove_a_refused_line_agent(LaunchOptions& launch) {
  const auto variable = launch.variables.find(options_variable);
  if (variable == launch.variables.end()) return false;
  std::string& options = variable->second;
  const std::size_t name = options.find(agent_name);
  if (name == options.npos || !has_an_error_about_the_agent(launch.log)) return false;
  const std::size_t start = options.rfind('"', name);
  const std::size_t path = options.find('=', name) + 1;
  const std::size_t end = options.find('"', path);
  std::error_code missing;
  std::filesystem::remove(options.substr(path, end - path), missing);
  options.erase(start, end + 1 - start);
  return true;
}

}  // namespace idemsim::live
