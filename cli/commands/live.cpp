#include <ostream>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/search_options.hpp"
#include "cli/service_plan.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/service_finding.hpp"
#include "live/executor/playable.hpp"
#include "live/executor/scenario_player.hpp"
#include "live/servers/installation.hpp"
#include "reports/documents/live_report.hpp"

namespace idemsim::cli {
namespace {

#ifdef IDEMSIM_LIVE

Exit set_up_live(const Invocation& call) {
  const auto database = call.value("database");
  if (!call.operands.empty() || call.flags.size() > (database ? 2 : 1))
    throw InputError(
        "--setup takes no scenario, and no flag but --database (see `idemsim live --help`)");
  const bool ready = live::set_up(
      [&call](const std::string& line) { call.out << printable(line) << '\n'
                                                  << std::flush; },
      database ? live::read_database(*database) : "");
  if (!ready)
    throw InputError(database ? "`live` cannot run until Java, Kafka and that database are there"
                              : "`live` cannot run until Java and Kafka are both there");
  return Exit::ok;
}

live::ServiceFile service_to_play_on(const Invocation& call) {
  const auto file = call.value("service");
  live::ServiceFile service =
      file ? live::read_service_file(file->text)
           : live::service_by_contract({call.operands.begin() + 1, call.operands.end()});
  if (call.has("no-private-network")) service.private_network = false;
  for (const harness::Value& names : call.values("inherit-env")) {
    for (const harness::Value& name : harness::read_list(names))
      service.inherit_env.push_back(live::read_variable_name(name));
  }
  if (const auto timeout = call.value("start-timeout"))
    service.start_timeout = harness::read_duration(*timeout, std::chrono::seconds(1));
  return service;
}

Exit execute_live(const Invocation& call) {
  using namespace std::chrono_literals;
  if (call.has("setup")) return set_up_live(call);
  call.refuse_any_of({"database"}, "this goes with --setup. A service file names its own database");
  const auto file = call.value("service");
  if (file ? call.operands.size() != 1 : call.operands.size() < 2) {
    throw InputError(
        "live needs SCENARIO -- COMMAND..., or SCENARIO --service FILE (see `idemsim live "
        "--help`)");
  }
  const bool json = call.wants_json();
  live::Plan plan = plan_for(call, service_to_play_on(call));
  if (const auto limit = call.value("time-limit"))
    plan.time_limit = harness::read_duration(*limit, 1s);
  // A short script may still need a consumer that takes a while to start.
  if (!plan.service.start_timeout) {
    plan.time_to_join =
        std::min(plan.time_to_join, std::max<Duration>(plan.time_limit, file ? 0s : 1min));
  }
  // kafka-consumer-groups.sh takes seconds to start, and must not find the script further on.
  if (const auto at = call.value("describe-at")) {
    plan.describe_at = Time(harness::read_duration(*at));
    plan.in_real_time = true;
  }
  if (plan.describe_at > Time(plan.time_limit))
    call.value("describe-at")->refuse("this time is later than the --time-limit");
  LoadedScenario loaded(call);
  plan.settle = harness::settle_time_in(loaded.file.root()).value_or(plan.settle);
  if (const auto settle = call.value("settle")) plan.settle = harness::read_duration(*settle);
  live::require_playable(loaded.scenario, loaded.file.source());
  if (plan.in_real_time)
    live::require_short_enough(loaded.scenario, loaded.file.source(), plan.time_limit);
  plan.service.apply_to(loaded.scenario);
  const live::Outcome outcome =
      live::ScenarioPlayer(plan).compare(loaded.scenario, !file || call.has("strategy"));
  call.out << (json ? reports::live_json : reports::live_text)(loaded.scenario, outcome,
                                                               call.has("trace"));
  return exit_for(outcome.real.result.verdict);
}

#else

Exit execute_live(const Invocation& /*call*/) {
  throw InputError(
      "this idemsim was built without `live`. In a checkout, run scripts/setup-live to build it "
      "with `live`. The tarball and the .deb include it");
}

#endif

}  // namespace

Command live_command() {
  return {"live",
          "SCENARIO -- COMMAND...",
          0,  // --setup takes no operands, so execute_live() counts them.
          SIZE_MAX,
          "Play a scenario against real servers and a real consumer",
          "Starts Kafka, and Redis and PostgreSQL if they are needed, and runs COMMAND once\n"
          "for each consumer, with the addresses in IDEMSIM_* and Spring Boot's variables.\n"
          "The exit codes are the same as for `run`. docs/reference/live.md says what the\n"
          "consumer must do. A service that knows nothing of idemsim needs a service file\n"
          "instead; see docs/service.md.\n\n"
          "COMMAND is isolated: it can reach no other host, server or Unix socket, and gets\n"
          "only PATH, HOME, JAVA_HOME and the like from your environment.\n\n"
          "  idemsim live --setup\n"
          "  idemsim live crash-after-charge -- java -jar target/my-service.jar\n"
          "  idemsim live crash-after-charge --service payments.service.json\n",
          with_config_flags(
              {{"setup", "",
                "Fetch Kafka's jars, and say how to install anything else that is missing"},
               {"database", "NAME", "With --setup, also fetch mysql or mongodb"},
               {"service", "FILE", "Play on the service that this service file describes"},
               {"inherit-env", "NAMES", "Pass these variables of your environment on too", true},
               {"no-private-network", "", "Let the consumer reach any host and Unix socket"},
               {"start-timeout", "TIME", "Wait this long for the consumers to start (default: 3m)"},
               {"time-limit", "TIME",
                "Stop a run that takes longer than this in real time (default: 10m)"},
               real_time_flag,
               {"settle", "TIME",
                "End the run once the consumers have been idle for this long (default: 2s)"},
               {"trace", "", "Show the events of every order, not just of one"},
               {"describe-at", "TIME", "Run kafka-consumer-groups.sh --describe at that time"},
               strategy_flag,
               config_flag,
               set_flag,
               seed_flag,
               format_flag}),
          execute_live};
}

}  // namespace idemsim::cli
