#include "playground/engine/requests.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/handler_settings.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/spec/pipeline.hpp"
#include "playground/engine/configuration.hpp"
#include "playground/engine/stories.hpp"
#include "reports/data/verify_json.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/story/command_line.hpp"
#include "reports/text/verify_text.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/given_settings.hpp"
#include "studies/lessons/lessons.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim::playground {

std::span<const Embedded> starters();

namespace {

using harness::Override;
using reports::text_in;
using Reply = std::function<void(const Json&)>;

// The recipe exactly-once asks for this as a flag, and has no transaction without it.
constexpr std::string_view transactional_id =
    "settings{producer = {[\"transactional.id\"] = \"payments\"}} -- In place of that --set.\n";

harness::Value handler_in(const Json& request) {
  return harness::with_handler_read(
      harness::flag_value(text_in(request, "handler"), "the handler"));
}

// The page's choice would win over the handler's statement, and the verdict would then be about
// another handler than the one on view.
void require_the_same_charge(const Json& request) {
  const std::string& chosen = text_in(request, "charge");
  for (const Override& stated :
       settings_stated_by(harness::read_lua_strategy(handler_in(request)))) {
    if (stated.name() == "charge" && !harness::is_word(stated.value, chosen))
      stated.value.refuse(fmt::format(
          "the charge that is chosen on the page is \"{}\"; change one of the two", chosen));
  }
}

// The page has a choice for the charge, so that line is left out.
std::string with_stated_settings(std::string_view handler) {
  std::string settings(text_of(starters(), "settings"));
  const std::size_t charge = settings.find("  charge = ");
  settings.erase(charge, settings.find('\n', charge) + 1 - charge);
  return fmt::format("{}\n{}", handler, settings);
}

std::vector<Override> overrides_in(const Json& request) {
  require_the_same_charge(request);
  std::vector<Override> overrides;
  for (const Json& setting : request.at("settings")) {
    const auto text = setting.get<std::string>();
    const bool is_default = text.starts_with(by_default);
    overrides.push_back(harness::parse_override(text.substr(is_default ? by_default.size() : 0)));
    overrides.back().is_default = is_default;
  }
  overrides.push_back(harness::parse_override("charge=" + text_in(request, "charge")));
  return overrides;
}

void list_catalogue(const Json& /*request*/, const Reply& reply) {
  Json handlers = Json::array();
  const auto add = [&handlers](std::string_view group, std::string_view name,
                               std::string_view source) -> Json& {
    return handlers.emplace_back(
        Json{{"group", group},
             {"name", name},
             {"source", source},
             {"charge", name == "safe-database-charge" ? "database" : "gateway"}});
  };
  add("Your own", "first-attempt", with_stated_settings(text_of(starters(), "handler")));
  for (const Embedded& file : strategies::lua::safe_handlers())
    add("Handlers that pass", file.name, file.text);
  for (const auto files : {strategies::lua::recipes(), strategies::lua::patterns()}) {
    for (const Embedded& file : files) {
      const std::string_view more = file.name == "exactly-once" ? transactional_id : "";
      add("Recipes", file.name, with_stated_settings(file.text).append(more));
    }
  }
  int number = 0;
  for (const studies::Exercise& exercise : studies::exercises()) {
    add("Exercises", exercise.name, exercise.handler())
        .update({{"charge", harness::name_of(exercise.charge)},
                 {"exercise",
                  {{"number", ++number}, {"task", exercise.task}, {"hint", exercise.hint}}}});
  }
  Json scenarios = Json::array();
  for (const harness::ScenarioFile& file : harness::ScenarioFile::built_in())
    scenarios.push_back({{"name", file.source()}, {"description", file.read().description}});
  reply({{"kind", "catalogue"},
         {"handlers", handlers},
         {"scenarios", scenarios},
         {"reference", text_of(starters(), "reference")}});
}

void check_syntax(const Json& request, const Reply& reply) {
  harness::read_lua_strategy(handler_in(request));
  reply({{"kind", "checked"}});
}

void read_config(const Json& request, const Reply& reply) { reply(settings_of_config(request)); }

Json report_of(const studies::VerifyRequest& request, const studies::Verification& done) {
  const reports::VerifyDocument document = reports::document_of(request, done, {}, true);
  Json report = reports::page_of(document).parts();
  for (std::size_t place = 0; place < document.findings.size(); ++place) {
    Json& story = report["stories"][place];
    const reports::VerifyDocument::Finding& finding = document.findings[place];
    story = with_its_scenario(story, finding.scenario);
    if (finding.cause == studies::Cause::settings && finding.fix &&
        !finding.fix->settings.empty()) {
      story["fix"]["description"] =
          fmt::format("{} The settings to change: {}.", text_in(story["fix"], "description"),
                      fmt::join(finding.fix->settings, ", "));
    }
  }
  report.update({{"kind", "report"},
                 {"verdict", harness::name_of(done.verdict)},
                 {"runs", done.runs},
                 {"fixes", reports::encode(reports::fixes_in(document))}});
  return report;
}

// The report's commands must repeat this very request. A link has no configuration file to name in
// them, so its settings are given one by one.
studies::VerifyRequest verify_request_in(const Json& asked) {
  studies::VerifyRequest request{.strategy = handler_in(asked),
                                 .settings = overrides_in(asked),
                                 .has_config = !asked.at("settings").empty(),
                                 .find_fixes = asked.value("find_fix", true)};
  if (asked.contains("flags")) {
    request.flags = asked.at("flags").get<std::vector<std::string>>();
    request.flags.push_back("--set charge=" + text_in(asked, "charge"));
    return request;
  }
  request.settings = studies::settings_to_give(request);
  request.has_config = false;
  for (Override& setting : request.settings) setting.is_default = false;
  for (const std::string& setting : reports::settings_in(request.settings))
    request.flags.push_back("--set " + shell_word(setting));
  return request;
}

// The findings are sent first, because the search for a fix takes longer than they do.
void verify_handler(const Json& asked, const Reply& reply) {
  const studies::VerifyRequest request = verify_request_in(asked);
  bool has_sent_the_findings = false;
  const studies::Verification done =
      studies::verify(request, {.progress =
                                    [&reply](const studies::VerifyProgress& now) {
                                      reply({{"kind", "progress"},
                                             {"stage", now.stage},
                                             {"done", now.done},
                                             {"total", now.total}});
                                    },
                                .before_fixes =
                                    [&](const studies::Verification& found) {
                                      reply(report_of(request, found));
                                      has_sent_the_findings = true;
                                    }});
  Json report = report_of(request, done);
  if (has_sent_the_findings) report["kind"] = "fix";
  reply(report);
}

// A shipped scenario does not have the topics that the reader's handler sends to.
void add_the_handlers_topics(const harness::Scenario& scenario, std::vector<Override>& overrides) {
  const harness::Pipeline pipeline = harness::pipeline_of(scenario);
  harness::Value topics{harness::Value::Kind::array};
  for (const std::string& name : scenario.strategy.program->topics) {
    if (std::ranges::count(pipeline.topics, name, &kafka::TopicSettings::name) == 0)
      topics.items.push_back(harness::flag_value(name, "the handler"));
  }
  if (topics.items.empty()) return;
  overrides.push_back(harness::make_override("topics", std::move(topics)));
  overrides.back().is_default = true;
}

// Without a handler, the scenario keeps its own strategy and settings.
void run_scenario(const Json& request, const Reply& reply) {
  const auto file = harness::ScenarioFile::built_in_named(text_in(request, "name"));
  std::vector<Override> overrides;
  if (request.contains("handler")) {
    overrides = overrides_in(request);
    overrides.insert(overrides.begin(), harness::make_override("strategy", handler_in(request)));
    add_the_handlers_topics(file.read(overrides), overrides);
  }
  const harness::Scenario scenario = file.read(overrides);
  const harness::RunResult result = harness::SimulatedExecutor().run(scenario);
  Json answer{{"kind", "story"}, {"trace_hash", fmt::format("{:016x}", result.trace_hash)}};
  if (request.contains("handler"))
    answer["story"] =
        story_of_file(harness::write_scenario(file, overrides, scenario, &result), "");
  reply(answer);
}

void replay_scenario(const Json& request, const Reply& reply) {
  std::string text = text_in(request, "scenario");
  const std::string& order = text_in(request, "order");
  if (request.contains("fault")) {
    const Json& fault = request.at("fault");
    text = with_added_fault(text, order,
                            {.step = fault.at("step").get<std::size_t>(),
                             .consumer = text_in(fault, "consumer"),
                             .pause = fault.value("pause", "")});
  }
  reply({{"kind", "story"}, {"story", story_of_file(text, order)}});
}

void grade_exercise(const Json& request, const Reply& reply) {
  const auto number =
      harness::read_integer(harness::flag_value(request.at("number").dump(), "the exercise"), 1,
                            std::ssize(studies::exercises()));
  const studies::Exploration exploration =
      studies::exercises()[static_cast<std::size_t>(number - 1)].grade(text_in(request, "handler"),
                                                                       1);
  Json stories = Json::array();
  for (const studies::Counterexample& found : exploration.counterexamples) {
    Json& story = stories.emplace_back(story_of_file(found.text, ""));
    story["id"] = fmt::format("finding-{}", stories.size());
  }
  reply({{"kind", "grade"},
         {"verdict", harness::name_of(exploration.verdict)},
         {"runs", exploration.search.coverage.runs},
         {"stories", stories}});
}

void dispatch(const Json& request, const Reply& reply) {
  constexpr auto names =
      harness::spellings("catalogue", "check", "settings", "verify", "run", "replay", "grade");
  constexpr std::array handlers{list_catalogue, check_syntax,    read_config,   verify_handler,
                                run_scenario,   replay_scenario, grade_exercise};
  const harness::Value asked = harness::flag_value(text_in(request, "do"), "the request");
  handlers.at(harness::read_choice(asked, "request", names))(request, reply);
}

}  // namespace

void answer(const std::string& request, const std::function<void(const std::string&)>& reply) {
  const Reply send = [&reply](const Json& message) { reply(reports::compact(message)); };
  try {
    dispatch(Json::parse(request), send);
  } catch (const InputError& error) {
    send({{"kind", "error"}, {"message", printable(error.what())}});
  } catch (const std::exception& error) {
    send({{"kind", "error"}, {"message", "idemsim has a bug: " + printable(error.what())}});
  }
}

}  // namespace idemsim::playground
