#include "studies/story.hpp"

#include "base/require.hpp"
#include "reports/story/diagram.hpp"
#include "reports/text/run_text.hpp"
#include "sdk/story.hpp"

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

Json diagram_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                const harness::RunResult& result) {
  const PaymentId order = result.focus.value_or(PaymentId{0});
  reports::Deliveries deliveries(scenario, order);
  reports::Timeline timeline(scenario, order, &deliveries);
  std::set<std::string> keys;
  sdk::replay(executor, scenario, result, [&](const Trace::Entry& entry) {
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
  std::vector<reports::Moment> moments;
  std::uint64_t entries = 0;
  std::size_t glimpsed = 0;
  executor.run(scenario,
               {.listener =
                    [&](const Trace::Entry& entry) {
                      if (moments.size() < wanted.size() && wanted[moments.size()] == entries)
                        moments.push_back({entry.event});
                      ++entries;
                    },
                .interrupted = [&] { return glimpsed == wanted.size(); },
                .onlooker =
                    [&](const harness::OrderInspector& glimpse) {
                      for (; glimpsed < moments.size(); ++glimpsed)
                        moments[glimpsed].glimpse = glimpse(order, keys);
                    }});
  require(glimpsed == wanted.size(), "every event of a story is seen again");
  return reports::diagram_of(scenario, order, rows, moments);
}

Json story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
              const harness::RunResult& result, std::string command) {
  return {{"summary", reports::verdict_sentence(scenario, result)},
          {"command", std::move(command)},
          {"diagram", diagram_of(executor, scenario, result)}};
}

}  // namespace idemsim::studies
