#include "tests/support/play.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "reports/story/narrator.hpp"

namespace idemsim::test {
namespace {

std::vector<harness::Override> overrides_from(Settings settings) {
  std::vector<harness::Override> overrides;
  for (const std::string_view setting : settings)
    overrides.push_back(harness::parse_override(setting));
  return overrides;
}

}  // namespace

std::string Played::outcome() const {
  if (findings.empty()) return std::string(harness::name_of(verdict));
  return fmt::format("{}", fmt::join(harness::names_of(violations()), " "));
}

std::vector<std::string> Played::lines() const {
  std::vector<std::string> all;
  for (const Trace::Entry& entry : trace) {
    const reports::Line line = reports::narrate(scenario, entry);
    all.push_back(line.actor + " " + line.text);
  }
  return all;
}

std::vector<Duration> Played::times_of(std::string_view words) const {
  const std::vector<std::string> all = lines();
  std::vector<Duration> found;
  for (std::size_t place = 0; place < all.size(); ++place) {
    if (all[place].find(words) != std::string::npos)
      found.push_back(trace[place].at.time_since_epoch());
  }
  return found;
}

double Played::when(std::string_view words, std::size_t nth) const {
  const std::vector<Duration> found = times_of(words);
  if (nth >= found.size()) {
    throw std::runtime_error(
        fmt::format("no line {} with \"{}\" in:\n{}", nth, words, fmt::join(lines(), "\n")));
  }
  return std::chrono::duration<double>(found[nth]).count();
}

std::string batch_of(int count) {
  std::vector<std::string> orders;
  for (int id = 1; id <= count; ++id)
    orders.push_back(fmt::format(R"({{"id": "{}", "at": "1s"}})", id));
  return fmt::format(R"("workload": {{"orders": [{}]}})", fmt::join(orders, ", "));
}

harness::Scenario scenario_from(std::string_view members, Settings settings) {
  std::vector<std::string> parts{R"("topic": {"partitions": 1})"};
  if (members.find("\"workload\"") == std::string_view::npos) parts.push_back(batch_of(1));
  if (!members.empty()) parts.emplace_back(members);
  return harness::ScenarioFile(fmt::format("{{{}}}", fmt::join(parts, ",\n")), "test")
      .read(overrides_from(settings));
}

Played play(harness::Scenario scenario) {
  std::vector<Trace::Entry> trace;
  harness::RunResult result = harness::SimulatedExecutor().run(
      scenario, {[&trace](const Trace::Entry& entry) { trace.push_back(entry); }});
  return {std::move(result), std::move(scenario), std::move(trace)};
}

Played play(std::string_view members, Settings settings) {
  return play(scenario_from(members, settings));
}

Played play_built_in(const std::string& name, Settings settings) {
  return play(harness::ScenarioFile::load(name).read(overrides_from(settings)));
}

}  // namespace idemsim::test
