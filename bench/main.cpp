// Prints each benchmark's median as a multiple of the floor's, measured in the same run.
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>

namespace {

class RatioReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name == "median")
        rates_[run.run_name.function_name] = run.counters.at("items_per_second");
    }
  }

  void Finalize() override {
    fmt::print("{:<44}{:>14}{:>16}\n", "one ...", "per second", "floor events");
    const auto floor = rates_.find("floor_event");
    for (const auto& [name, rate] : rates_) {
      fmt::print("{:<44}{:>14.0f}{:>16}\n", name, rate,
                 floor == rates_.end() ? "-" : fmt::format("{:.0f}", floor->second / rate));
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("peak memory of the whole benchmark: {} MB\n", usage.ru_maxrss / 1024);
  }

 private:
  std::map<std::string, double> rates_;
};

}  // namespace

int main(int argc, char** argv) {
  // Interleaved, so that a busy moment on the machine hits the floor and the product alike.
  std::string repetitions = "--benchmark_repetitions=7";
  std::string interleaving = "--benchmark_enable_random_interleaving=true";
  std::vector<char*> arguments{argv[0], repetitions.data(), interleaving.data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return 0;
}
