#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "studies/lessons/lessons.hpp"

namespace idemsim::reports {

std::string lessons_page() {
  Json view{{"title", "Why customers get charged twice"}};
  for (std::size_t choice = 0; choice < studies::prediction_words.size(); ++choice) {
    view["choices"].push_back(
        {{"letter", studies::letter_of(static_cast<studies::Prediction>(choice))},
         {"words", studies::prediction_words.at(choice)}});
  }
  Json stories = Json::array();
  for (const studies::Lesson& lesson : studies::lessons()) {
    Json shown{{"number", view["lessons"].size() + 1},
               {"name", lesson.name},
               {"introduction", lesson.introduction}};
    for (const studies::Experiment& experiment : lesson.experiments) {
      const studies::ExperimentResult result = studies::run_experiment(experiment);
      shown["experiments"].push_back({{"question", result.question},
                                      {"answer", studies::letter_of(result.answer)},
                                      {"explanation", result.explanation},
                                      {"story", stories.size()}});
      stories.push_back(story_view(result.story));
    }
    view["lessons"].push_back(std::move(shown));
  }
  for (const studies::Exercise& exercise : studies::exercises()) {
    const std::size_t number = view["exercises"].size() + 1;
    view["exercises"].push_back({{"number", number},
                                 {"name", exercise.name},
                                 {"task", exercise.task},
                                 {"hint", exercise.hint},
                                 {"lines", lines_view(exercise.handler())}});
  }
  return page("lessons", view, stories);
}

}  // namespace idemsim::reports
