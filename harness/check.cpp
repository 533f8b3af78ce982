#include "harness/check.hpp"

#include "harness/workers.hpp"

namespace idemsim::harness {

std::vector<Checked> check(std::span<const ScenarioFile> files, std::span<const Override> overrides,
                           unsigned jobs, std::vector<std::string>& warnings) {
  std::vector<Checked> all;
  std::vector<const ScenarioFile*> sources;
  for (const ScenarioFile& file : files) {
    std::vector<Expectation> expectations = read_expectations(file.root());
    // The file as it stands must be sound too, though no entry may run it so.
    file.read(overrides, warnings);
    if (expectations.empty()) {
      throw InputError(file.source() + R"(: there is nothing to check; add an "expect", such as )"
                                       R"({"inbox": [], "none": ["double-charge"]})");
    }
    for (Expectation& expectation : expectations) {
      std::vector<Override> changes;
      if (expectation.strategy) changes.push_back(make_override("strategy", *expectation.strategy));
      changes.insert(changes.end(), overrides.begin(), overrides.end());
      changes.insert(changes.end(), expectation.settings.begin(), expectation.settings.end());
      const Scenario scenario = file.read(changes, warnings);
      all.push_back(
          {file.source(), scenario.strategy.name, std::move(changes), std::move(expectation)});
      sources.push_back(&file);
    }
  }
  // Each is read again, since thousands of large scenarios would not fit in memory together.
  auto next = all.begin();
  in_order(
      all.size(), jobs,
      [&](Runner& runner, std::uint64_t place) {
        return runner.run(sources[place]->read(all[place].changes));
      },
      [&next](RunResult result) {
        next++->result = std::move(result);
        return true;
      });
  return all;
}

}  // namespace idemsim::harness
