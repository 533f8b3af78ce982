#include "studies/story.hpp"

#include <set>

#include "base/require.hpp"
#include "base/text.hpp"
#include "reports/story/verdict.hpp"

namespace idemsim::studies {
namespace {

// A handler that makes up a key for each attempt would otherwise fill the report.
constexpr std::size_t most_keys = 8;

template <class Call>
bool is_for(const Trace::Entry& entry, PaymentId order) {
  const auto* call = std::get_if<Call>(&entry.event);
  return call != nullptr && call->payment == order && !entry.detail.empty();
}

}  // namespace

void replay(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
            const harness::RunResult& result, Trace::Listener listener) {
  require(executor.run(scenario, {std::move(listener)}).trace_hash == result.trace_hash,
          "a scenario plays the same way twice");
}

std::string timeline_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                        const harness::RunResult& result) {
  const PaymentId order = result.focus.value_or(PaymentId{0});
  reports::Timeline timeline(scenario, order);
  replay(executor, scenario, result,
         [&timeline](const Trace::Entry& entry) { timeline.add(entry); });
  return "\n" + hanging("", "What happened to " + reports::record_name(scenario, order) + ":") +
         timeline.render() + "\n";
}

reports::Diagram diagram_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                            const harness::RunResult& result) {
  const PaymentId order = result.focus.value_or(PaymentId{0});
  reports::Deliveries deliveries(scenario, order);
  reports::Timeline timeline(scenario, order, &deliveries);
  std::set<std::string> keys;
  replay(executor, scenario, result, [&](const Trace::Entry& entry) {
    timeline.add(entry);
    const bool has_a_key =
        is_for<event::CallEnded>(entry, order) || is_for<event::CallFailed>(entry, order);
    if (has_a_key && keys.size() < most_keys) keys.insert(entry.detail);
  });

  const std::vector<reports::Timeline::Row> rows = timeline.rows();
  std::vector<std::uint64_t> wanted;
  for (const auto& row : rows) {
    if (row.entry) wanted.push_back(*row.entry);
  }
  std::vector<reports::ObservedEvent> events;
  std::uint64_t entries = 0;
  std::size_t inspected = 0;
  executor.run(scenario,
               {.listener =
                    [&](const Trace::Entry& entry) {
                      if (events.size() < wanted.size() && wanted[events.size()] == entries)
                        events.push_back({entry.event});
                      ++entries;
                    },
                .interrupted = [&] { return inspected == wanted.size(); },
                .between_events =
                    [&](const harness::OrderInspector& inspect) {
                      for (; inspected < events.size(); ++inspected)
                        events[inspected].snapshot = inspect(order, keys);
                    }});
  require(inspected == wanted.size(), "every event of a story is seen again");
  return reports::diagram_of(scenario, order, rows, events);
}

Story story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
               const harness::RunResult& result, std::string command) {
  return {.summary = reports::verdict_sentence(scenario, result),
          .command = std::move(command),
          .diagram = diagram_of(executor, scenario, result)};
}

}  // namespace idemsim::studies
