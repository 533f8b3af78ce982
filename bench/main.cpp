// Prints each benchmark's median as a multiple of the floor's, measured in the same run.
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

namespace {

class RatioReporter final : public benchmark::BenchmarkReporter {
 public:
  /// `peers` has a name and a rate on each line.
  explicit RatioReporter(const char* peers) : peers_(peers) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name == "median")
        rates_[run.run_name.function_name] = run.counters.at("items_per_second");
    }
  }

  void Finalize() override {
    const auto floor = rates_.find("floor_event");
    const auto print = [&](const std::string& name, double rate) {
      fmt::print("{:<44}{:>14.{}f}{:>16}\n", name, rate, rate < 100 ? 3 : 0,
                 floor == rates_.end() ? "-" : fmt::format("{:.1f}", floor->second / rate));
    };
    fmt::print("{:<44}{:>14}{:>16}\n", "one ...", "per second", "floor events");
    for (const auto& [name, rate] : rates_) print(name, rate);
    double rate = 0;
    for (std::string name; peers_ >> name >> rate;) print("round_trip_on/" + name, rate);
  }

 private:
  std::ifstream peers_;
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
  const bool has_peers = count == 2 && arguments[1][0] != '-';
  if (!has_peers && benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

  RatioReporter reporter(has_peers ? arguments[1] : "");
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return 0;
}
