#include "reports/documents/documents.hpp"

#include "harness/spec/names.hpp"
#include "reports/data/search_json.hpp"
#include "reports/text/search_text.hpp"

namespace idemsim::reports {

SearchDocument document_of(const studies::Exploration& exploration,
                           const std::vector<std::string>& paths) {
  SearchDocument document{.verdict = exploration.verdict};
  std::vector<CounterexampleStory> stories;
  for (const studies::Counterexample& found : exploration.counterexamples) {
    stories.push_back({studies::timeline_of(found), paths.empty() ? "" : paths[stories.size()]});
    document.counterexamples.push_back(
        {std::string(harness::name_of(found.violation)), found.faults, found.text});
  }
  document.text = search_text(exploration, stories);
  document.json = search_json(exploration, stories);
  return document;
}

}  // namespace idemsim::reports
