#include "reports/html/crash_windows_view.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/html/page.hpp"

namespace idemsim::reports {
namespace {

std::string_view meaning_of(harness::Action action) {
  using enum harness::Action;
  switch (action) {
    case drop:
      return "The request or its reply is lost";
    case fail:
      return "The call returns an error, before or after it has taken effect";
    case delay:
      return "The request or its reply arrives late";
    case reset:
      return "The connection is reset";
    case crash:
      return "A consumer's process dies, and restarts";
    case pause:
      return "A consumer's process freezes, as in a long garbage collection";
    case vanish:
      return "A consumer's host disappears without closing its sockets";
    case start:
      return "Another consumer joins the group";
    case stop:
      return "A consumer shuts down gracefully";
    case isolate:
      return "A consumer is cut off from a service";
    case outage:
      return "Kafka, Redis, the database or the gateway is down for a while";
    case slow:
      return "A service answers slowly for a while";
    case lose_data:
      return "A store loses its data";
    case restart:
      return "Redis restarts";
    case failover:
      return "A store fails over to a replica that is behind";
    case crash_broker:
      return "A Kafka broker crashes";
    case deploy:
      return "The consumers are replaced in a rolling deploy";
    case rewind:
      return "An operator resets the group's offsets to the start";
    case expire_offsets:
      return "The group's committed offsets expire";
    case resend:
      return "The producer sends the order again";
    case replay_dead_letters:
      return "An operator sends the dead letters back to the topic";
    case lag_replica:
      return "The database's read replica stops catching up for a while";
    case add_partitions:
      return "An operator adds a partition to the topic";
    case recreate_topic:
      return "An operator deletes the topic and creates it again";
    case race:
      return "The call is made a moment later, so that another thread's call comes first";
  }
  unknown_enumerator();
}

std::set<harness::Action> faults_in(const studies::CrashWindowMap& map) {
  std::set<harness::Action> tried;
  for (const studies::CrashWindowRow& row : map.rows) {
    for (const auto& [action, outcome] : row.faults) tried.insert(action);
  }
  return tried;
}

// Most maps have the same faults, so the page lists each of them once.
std::size_t position_of(const studies::FaultExample& example, Json& examples) {
  const auto known = std::ranges::find_if(examples, [&example](const Json& each) {
    return text_in(each, "flag") == example.flag && text_in(each, "fault") == example.fault;
  });
  if (known != examples.end()) return static_cast<std::size_t>(known - examples.begin());
  examples.push_back({{"fault", example.fault}, {"flag", example.flag}});
  return examples.size() - 1;
}

Json cell_view(const studies::CrashWindowRow& row, harness::Action action, Json& examples,
               Json& stories) {
  Json cell = row.faults.contains(action) ? outcome_view(row.faults.at(action))
                                          : Json{{"mark", ""}, {"style", "quiet"}};
  cell.update({{"example", nullptr}, {"story", nullptr}});
  const auto found = row.examples.find(action);
  if (found == row.examples.end()) return cell;
  cell["example"] = position_of(found->second, examples);
  if (const std::optional<Diagram>& diagram = found->second.diagram) {
    cell["story"] = stories.size();
    // pages/tables.js gives the story its heading, its summary and its address.
    stories.push_back(story_view({.diagram = *diagram}, std::to_string(stories.size())));
  }
  return cell;
}

}  // namespace

Json crash_windows_view(const studies::CrashWindowMap& map, Json& examples, Json& stories) {
  const std::set<harness::Action> tried = faults_in(map);
  Json view = outcome_view(map.outcome);
  view.update({{"name", map.label.strategy},
               {"runs", counted(map.runs, "run")},
               {"command", map.command},
               {"run_command", map.run_command},
               {"settings", fmt::format("{}", fmt::join(map.settings, "; "))},
               {"faults", Json::array()},
               {"steps", Json::array()}});
  for (const harness::Action action : tried) view["faults"].push_back(harness::name_of(action));
  for (const studies::CrashWindowRow& row : map.rows) {
    Json shown{{"step", row.step}};
    for (const harness::Action action : tried)
      shown["cells"].push_back(cell_view(row, action, examples, stories));
    view["steps"].push_back(std::move(shown));
  }
  return view;
}

Json faults_view(const studies::Comparison& comparison) {
  std::set<harness::Action> tried;
  for (const studies::CrashWindowMap& map : comparison.windows) tried.merge(faults_in(map));
  Json all = Json::array();
  for (const harness::Action action : tried)
    all.push_back({{"name", harness::name_of(action)}, {"meaning", meaning_of(action)}});
  return all;
}

std::string common_settings_of_maps(const studies::Comparison& comparison) {
  const std::vector<std::string>& first = comparison.windows.at(0).settings;
  const bool are_common =
      std::ranges::count(comparison.windows, first, &studies::CrashWindowMap::settings) ==
      std::ssize(comparison.windows);
  return are_common ? fmt::format("{}", fmt::join(first, "; ")) : "";
}

}  // namespace idemsim::reports
