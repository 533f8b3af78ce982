// Whole commands, as a user gives them.
#include <sstream>

#include <benchmark/benchmark.h>
#include <boost/program_options/parsers.hpp>

#include "base/require.hpp"
#include "cli/program.hpp"

namespace {

void command(benchmark::State& state, const std::string& line, int exit_code) {
  for ([[maybe_unused]] auto iteration : state) {
    std::ostringstream output;
    idemsim::require(idemsim::cli::run_program(boost::program_options::split_unix(line), output,
                                               output) == exit_code,
                     "the benchmark's command ends as it should");
  }
  state.SetItemsProcessed(state.iterations());
}

std::string search(const char* flags) {
  return std::string("explore baseline --strategy inbox --set charge=database ") + flags;
}

// The long ones are repeated less.
BENCHMARK_CAPTURE(command, first_counterexample,
                  "explore baseline --strategy redis-setnx --fail-fast --jobs 1", 1)
    ->UseRealTime();
BENCHMARK_CAPTURE(command, default_report, "compare --format html", 0)
    ->UseRealTime()
    ->Repetitions(3);
BENCHMARK_CAPTURE(command, search_of_2_faults, search("--max-faults 2"), 0)
    ->UseRealTime()
    ->Repetitions(2);
BENCHMARK_CAPTURE(command, search_of_3_faults_on_1_thread,
                  search("--max-faults 3 --faults crash,drop,fail --jobs 1"), 0)
    ->UseRealTime()
    ->Repetitions(3);
BENCHMARK_CAPTURE(command, search_of_3_faults_on_2_threads,
                  search("--max-faults 3 --faults crash,drop,fail --jobs 2"), 0)
    ->UseRealTime()
    ->Repetitions(3);
BENCHMARK_CAPTURE(command, verify_inbox, "verify inbox --set charge=database --jobs 2", 0)
    ->UseRealTime()
    ->Repetitions(2);
BENCHMARK_CAPTURE(command, verify_inbox_gateway_key, "verify inbox-gateway-key --jobs 2", 1)
    ->UseRealTime()
    ->Repetitions(2);
BENCHMARK_CAPTURE(command, verify_redis_fail_fast, "verify redis-fail-fast --jobs 2", 1)
    ->UseRealTime()
    ->Repetitions(2);

}  // namespace
