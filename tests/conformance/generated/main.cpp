// The program behind `scripts/conformance --generate`, which says how it is called.
#include <fstream>
#include <iostream>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "reports/documents/live_report.hpp"
#include "tests/conformance/generated/outcomes.hpp"
#include "tests/conformance/generated/real_player.hpp"
#include "tests/conformance/generated/recorded_runs.hpp"
#include "tests/conformance/generated/scripts.hpp"
#include "tests/conformance/generated/worlds.hpp"

namespace idemsim::conformance {
namespace {

namespace fs = std::filesystem;

struct RealRun {
  Comparison comparison;
  std::string story;
};

RealRun play_on_both(RealPlayer& player, const harness::Scenario& scenario) {
  std::optional<live::PlayedCase> played = player.play(scenario);
  if (!played) throw InputError("interrupted");
  return {compare({scenario, outcome_text(played->state)}),
          reports::live_text(played->played.scenario,
                             {.real = played->state, .trace = std::move(played->trace)}, true)};
}

// Leaves out each step in turn, and keeps the shorter script if it disagrees too.
RealRun shrunk(RealPlayer& player, RealRun run) {
  for (std::size_t step = run.comparison.scenario.script.size(); step-- > 0;) {
    harness::Scenario shorter = run.comparison.scenario;
    if (shorter.script.size() == 1) break;
    shorter.script.erase(shorter.script.begin() + static_cast<std::ptrdiff_t>(step));
    if (RealRun other = play_on_both(player, shorter); !other.comparison.agrees())
      run = std::move(other);
  }
  return run;
}

void play_all(const harness::ScenarioFile& world, const std::vector<harness::Scenario>& scenarios,
              const fs::path& folder, bool shrinks, bool in_real_time) {
  RealPlayer player(with_a_spare(world.read()), "examples/live/consumer", in_real_time);
  for (const harness::Scenario& scenario : scenarios) {
    RealRun run = play_on_both(player, scenario);
    record_run(folder / (world.read().name + ".jsonl"),
               write_scenario(world, {}, scenario, nullptr), run.comparison.real);
    const bool agrees = run.comparison.agrees();
    std::cout << scenario.name << (agrees ? " agrees\n" : " DISAGREES\n") << std::flush;
    if (agrees) continue;
    player.keep_logs();
    if (shrinks) run = shrunk(player, std::move(run));
    std::ofstream(folder / (scenario.name + ".json"))
        << write_scenario(world, {}, run.comparison.scenario, nullptr);
    std::ofstream(folder / (scenario.name + ".txt")) << run.comparison.text() << '\n' << run.story;
  }
}

// The words are the seed, the folder, "yes" to shrink, the value of --clock, the world's number,
// and how many scripts.
void play_world(std::span<const std::string> words) {
  const harness::ScenarioFile world =
      generate_world(std::stoull(words[0]), static_cast<std::uint32_t>(std::stoul(words[4])));
  std::vector<harness::Scenario> scenarios(std::stoul(words[5]));
  for (std::uint32_t number = 0; number < scenarios.size(); ++number) {
    scenarios[number] = generate_script(world.read(), number);
    if (words[3] == "long" && number % 2 == 1)
      scenarios[number] = with_a_long_fault(scenarios[number]);
  }
  play_all(world, scenarios, words[1], words[2] == "yes", words[3] == "real");
}

bool compare_files(std::span<const std::string> files) {
  std::size_t scripts = 0;
  std::size_t agreed = 0;
  std::size_t with_a_race = 0;
  std::size_t with_a_violation = 0;
  for (const std::string& file : files) {
    for (const RecordedRun& run : read_recorded_runs(file)) {
      const Comparison comparison = compare(run);
      ++scripts;
      agreed += comparison.agrees() ? 1 : 0;
      with_a_race += comparison.simulated.size() > 1 ? 1 : 0;
      const bool is_violated =
          !comparison.real.starts_with("safe") && !comparison.real.starts_with("inconclusive");
      with_a_violation += is_violated ? 1 : 0;
      if (!comparison.agrees()) std::cout << comparison.text();
    }
  }
  std::cout << fmt::format(
      "{} of {} scripts agree. {} had a violation on real servers, and {} have more than one "
      "outcome in the simulator.\n",
      agreed, scripts, with_a_violation, with_a_race);
  return scripts > 0 && agreed == scripts;
}

int run(const std::vector<std::string>& words) {
  if (words.size() > 1 && words[0] == "compare")
    return compare_files(std::span(words).subspan(1)) ? 0 : 1;
  if (words.size() != 7 || words[0] != "play") throw InputError("run scripts/conformance instead");
  play_world(std::span(words).subspan(1));
  return 0;
}

}  // namespace
}  // namespace idemsim::conformance

int main(int count, char** arguments) {
  try {
    return idemsim::conformance::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
