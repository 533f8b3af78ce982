#include <ostream>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "harness/format/json/readers.hpp"
#include "live/executor/playable.hpp"
#include "live/report.hpp"

namespace idemsim::cli {
namespace {

#ifdef IDEMSIM_LIVE

Exit execute_live(const Invocation& call) {
  using namespace std::chrono_literals;
  const bool json = call.wants_json();
  live::Plan plan{{call.operands.begin() + 1, call.operands.end()}, 10min, 2s};
  if (const auto limit = call.value("time-limit"))
    plan.time_limit = harness::read_duration(*limit, 1s);
  if (const auto settle = call.value("settle")) plan.settle = harness::read_duration(*settle);
  if (const auto at = call.value("describe-at"))
    plan.describe_at = Time(harness::read_duration(*at));
  if (plan.describe_at > Time(plan.time_limit))
    call.value("describe-at")->refuse("this is past the --time-limit");
  plan.say = [&call](const std::string& news) { call.err << printable(news) << '\n'; };
  const Subject subject(call);
  live::require_playable(subject.scenario, subject.file.source(), plan.time_limit);
  const live::Outcome outcome = live::RealExecutor(plan).compare(subject.scenario);
  call.out << (json ? live::json_of : live::text_of)(subject.scenario, outcome, call.has("trace"));
  return exit_for(outcome.real.result.verdict);
}

#else

Exit execute_live(const Invocation& /*call*/) {
  throw InputError("this idemsim was built without `live`; scripts/setup-live builds one with it");
}

#endif

}  // namespace

Command live_command() {
  return {"live",
          "SCENARIO -- COMMAND...",
          2,
          SIZE_MAX,
          "Play a scenario against real servers and a real consumer",
          "Starts Kafka, and Redis and PostgreSQL if they are needed, and runs COMMAND once\n"
          "for each consumer, with the addresses in IDEMSIM_* and Spring Boot's variables.\n"
          "The exit code is that of `run`. docs/live.md has the consumer's contract.\n\n"
          "  scripts/setup-live\n"
          "  idemsim live scale-out-before-commit -- examples/live/consumer\n",
          {{"time-limit", "TIME", "Refuse a longer script, and end a longer run (default: 10m)"},
           {"settle", "TIME",
            "How long the consumers must be quiet for the run to be over (default: 2s)"},
           {"trace", "", "Show every event that was seen, not just one order's"},
           {"describe-at", "TIME", "Run kafka-consumer-groups.sh --describe at that time"},
           strategy_flag,
           config_flag,
           profile_flag,
           binding_flag,
           dialect_flag,
           set_flag,
           seed_flag,
           format_flag},
          execute_live};
}

}  // namespace idemsim::cli
