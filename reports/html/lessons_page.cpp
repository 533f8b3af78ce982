#include <fmt/format.h>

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
      const std::string number =
          fmt::format("{}.{}", view["lessons"].size() + 1, shown["experiments"].size() + 1);
      Json asked{{"question_number", number},
                 {"question", result.question},
                 {"answer", studies::letter_of(result.answer)},
                 {"explanation", result.explanation}};
      for (const studies::Story& story : result.stories) {
        asked["stories"].push_back({{"story", stories.size()}, {"order", story.diagram.order}});
        Json told = story_view(story, fmt::format("{}/{}", number, story.diagram.order));
        // The verdict of the whole run, and its command, are given once.
        if (&story != &result.stories.front()) told.update({{"summary", ""}, {"command", ""}});
        stories.push_back(std::move(told));
      }
      shown["experiments"].push_back(std::move(asked));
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
  return Page{"lessons", view, stories}.html();
}

}  // namespace idemsim::reports
