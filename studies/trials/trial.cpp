#include "studies/trials/trial.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/ordered_pool.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/command_line.hpp"
#include "reports/text/run_text.hpp"
#include "sim/hash.hpp"
#include "studies/trials/figures.hpp"

namespace idemsim::studies {
namespace {

using namespace std::chrono_literals;
using harness::name_of;
using harness::RunResult;
using Wants = Trial::Wants;

// A few trials of many seeds are cut up, so that threads and shards have enough to share.
std::uint32_t pieces_of(const Trial& trial, std::size_t trials) {
  return static_cast<std::uint32_t>(std::clamp<std::size_t>(128 / trials, 1, trial.seeds));
}

Json searched(const Trial& trial) {
  const harness::SearchPlan plan{.longest = window_bound};
  const harness::SearchResult search = harness::search(trial.file->read(trial.changes), plan, {});
  Json piece = trial.label;
  Json violations = Json::array();
  for (std::size_t place = 0; place < harness::violation_count; ++place) {
    if (search.coverage.plainest.at(place))
      violations.push_back(harness::names<Violation>.at(place));
  }
  piece.update(
      {{"verdict", name_of(harness::verdict_of(search, plan))},
       {"violations", violations},
       {"runs", search.coverage.runs},
       {"map", reports::windows_json(search.windows)},
       {"command", fmt::format("{} --max-duration {}",
                               reports::run_command(trial.file->source(), trial.changes, "explore"),
                               format_duration(window_bound))}});
  return piece;
}

// The first seed to give the worst verdict stands for them all.
Json played(harness::SimulatedExecutor& executor, const Trial& trial, std::uint32_t first,
            std::uint32_t end) {
  harness::Scenario scenario = trial.file->read(trial.changes);
  const std::uint64_t own_seed = scenario.seed;
  harness::RunOptions options;
  if (trial.wants == Wants::lag) options.sample_every = 5s;

  Json runs = Json::array();
  RunResult worst;
  std::uint64_t seed = 0;
  bool exercised = false;
  bool applicable = false;
  for (std::uint32_t round = first; round < end; ++round) {
    scenario.seed = own_seed + round;
    RunResult result = executor.run(scenario, options);
    runs.push_back(row_of(scenario.seed, result));
    exercised = exercised || result.redeliveries > 0;
    applicable = applicable || result.applicable;
    if (round > first && result.verdict <= worst.verdict) continue;
    worst = std::move(result);
    seed = scenario.seed;
  }

  scenario.seed = seed;
  std::vector<harness::Override> changes = trial.changes;
  if (seed != own_seed) changes.push_back(harness::parse_override(fmt::format("seed={}", seed)));
  Json piece = trial.label;
  piece.update({{"verdict", name_of(worst.verdict)},
                {"violations", Json::array()},
                {"exercised", exercised},
                {"applicable", applicable},
                {"seed", seed},
                {"summary", reports::verdict_sentence(scenario, worst)},
                {"command", reports::run_command(trial.file->source(), changes)}});
  for (const harness::Sample& sample : std::exchange(worst.metrics.series, {}))
    piece["lag"].push_back({sample.at.time_since_epoch() / 1ms, sample.meter.lag});
  piece["metrics"] = reports::metrics_json(worst.metrics);
  if (trial.wants == Wants::story) piece["diagram"] = diagram_of(executor, scenario, worst);
  piece["runs"] = std::move(runs);
  return piece;
}

Json spread_of(const Json& runs) {
  Json spread;
  std::vector<double> values(runs.size());
  for (std::size_t place = 0; place < reports::figures().size(); ++place) {
    for (std::size_t run = 0; run < runs.size(); ++run)
      values[run] = runs[run].at(3 + place).get<double>();
    std::ranges::sort(values);
    spread[std::string(reports::figures()[place].key)] = {
        {"min", values.front()},
        {"median", values[(values.size() - 1) / 2]},
        {"max", values.back()}};
  }
  return spread;
}

Json folded(std::vector<Json> pieces) {
  if (pieces.front().contains("map")) return std::move(pieces.front());
  const auto rank = [](const Json& piece) {
    return std::ranges::find(harness::names<Verdict>, reports::text_in(piece, "verdict"));
  };
  Json trial = *std::ranges::max_element(pieces, {}, rank);
  Json runs = Json::array();
  for (Json& piece : pieces) {
    for (const char* key : {"exercised", "applicable"})
      trial[key] = trial.at(key) == true || piece.at(key) == true;
    for (Json& run : piece.at("runs")) runs.push_back(std::move(run));
  }
  for (const std::string_view name : harness::names<Violation>) {
    const auto shows = [name](const Json& run) {
      return std::count(run.at(2).begin(), run.at(2).end(), Json(name)) > 0;
    };
    if (std::ranges::any_of(runs, shows)) trial["violations"].push_back(name);
  }
  trial.erase("runs");
  trial["violated_runs"] = std::count_if(runs.begin(), runs.end(),
                                         [](const Json& run) { return run.at(1) == "violated"; });
  trial["spread"] = spread_of(runs);
  return trial;
}

}  // namespace

Json row_of(std::uint64_t seed, const RunResult& result) {
  Json row = Json::array({seed, name_of(result.verdict), harness::names_of(result.violations())});
  for (const reports::Figure& figure : reports::figures()) row.push_back(figure.of(result));
  return row;
}

std::string contents_of(const harness::ScenarioFile& file,
                        std::span<const harness::Override> changes) {
  std::string text = harness::to_json(file.root());
  for (const auto& [section, value] : changes)
    text += fmt::format("\n{}.{}={}", section, value.key, harness::to_json(value));
  return text;
}

std::string fingerprint_of(std::string_view contents) {
  return fmt::format("{:016x}", sim::hash_text(fmt::format("{} {}", IDEMSIM_VERSION, contents)));
}

Json Study::plan() const {
  Json layout = Json::array();
  std::uint64_t runs = 0;
  for (const Trial& trial : trials) {
    layout.push_back({{"section", trial.section}, {"pieces", pieces_of(trial, trials.size())}});
    runs += trial.seeds;
  }
  if (runs > harness::limits::study_runs) {
    throw InputError(fmt::format("--seeds: that makes {} runs, and the limit is {}",
                                 fmt::group_digits(runs),
                                 fmt::group_digits(harness::limits::study_runs)));
  }
  return {{"kind", heading.at("kind")}, {"heading", heading}, {"trials", layout}};
}

std::string Study::fingerprint() const {
  std::string text = reports::compact(heading);
  const harness::ScenarioFile* last = nullptr;
  const harness::ScenarioFile nothing("{}", "");
  for (const Trial& trial : trials) {
    const bool same_file = std::exchange(last, trial.file.get()) == trial.file.get();
    text +=
        fmt::format("{} {} {} {}\n", trial.file->source(), trial.seeds, index(trial.wants),
                    sim::hash_text(contents_of(same_file ? nothing : *trial.file, trial.changes)));
  }
  return fingerprint_of(text);
}

void Study::conduct(harness::Journal& journal, unsigned jobs) const {
  struct Piece {
    std::string key;
    const Trial* trial;
    std::uint32_t first;
    std::uint32_t end;
  };
  std::vector<Piece> pieces;
  std::uint64_t number = 0;
  for (const Trial& trial : trials) {
    const std::uint32_t count = pieces_of(trial, trials.size());
    for (std::uint32_t part = 0; part < count; ++part, ++number) {
      if (!journal.is_mine(number) || journal.recall(std::to_string(number)) != nullptr) continue;
      pieces.push_back({std::to_string(number), &trial, trial.seeds * part / count,
                        trial.seeds * (part + 1) / count});
    }
  }
  auto next = pieces.begin();
  run_in_order<harness::SimulatedExecutor>(
      pieces.size(), jobs,
      [&](harness::SimulatedExecutor& executor, std::uint64_t place) {
        const auto& [key, trial, first, end] = pieces[place];
        return reports::compact(trial->wants == Wants::crash_windows
                                    ? searched(*trial)
                                    : played(executor, *trial, first, end));
      },
      [&](std::string json) {
        journal.record(next++->key, std::move(json));
        return true;
      });
}

Json assemble(const Json& plan, const harness::Journal& journal) {
  Json document = plan.at("heading");
  std::uint64_t number = 0;
  for (const Json& trial : plan.at("trials")) {
    std::vector<Json> pieces;
    while (pieces.size() < trial.at("pieces").get<std::size_t>()) {
      const std::string* piece = journal.recall(std::to_string(number++));
      if (piece == nullptr) return {};
      pieces.push_back(Json::parse(*piece));
    }
    document[reports::text_in(trial, "section")].push_back(folded(std::move(pieces)));
  }
  return document;
}

}  // namespace idemsim::studies
