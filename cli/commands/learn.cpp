#include <filesystem>
#include <iostream>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "cli/starters.hpp"
#include "reports/documents/documents.hpp"
#include "reports/html/pages.hpp"
#include "reports/text/diagram_text.hpp"
#include "studies/lessons/lessons.hpp"

namespace idemsim::cli {
namespace {

// Presents lessons in a terminal, asks for predictions, and keeps the score.
class Quiz {
 public:
  explicit Quiz(const Invocation& call)
      : out_(call.out),
        at_a_terminal_(&call.out == &std::cout && isatty(STDIN_FILENO) != 0 &&
                       isatty(STDOUT_FILENO) != 0) {
    if (const auto given = call.value("answers")) {
      for (const harness::Value& letter : harness::read_list(*given))
        answers_.push_back(harness::read_choice(letter, "answer", letters));
      at_a_terminal_ = false;
    }
  }

  void teach(std::size_t number) {
    const studies::Lesson& lesson = studies::lessons()[number - 1];
    out_ << fmt::format("LESSON {} of {}: {}\n\n", number, studies::lessons().size(), lesson.name)
         << hanging("", lesson.introduction);
    for (const studies::Experiment& experiment : lesson.experiments) {
      if (!has_quit()) ask_and_explain(studies::run_experiment(experiment));
    }
    out_ << '\n';
  }

  bool has_quit() const { return quit_; }
  std::string score() const {
    return asked_ == 0 ? "" : fmt::format("You predicted {} of {} correctly.\n\n", right_, asked_);
  }

 private:
  static constexpr auto letters = harness::spellings("a", "b", "c", "d");

  // Returns a letter, or an empty text if the user makes no prediction.
  std::string predict() {
    if (asked_ < answers_.size()) return std::string(letters.at(answers_[asked_]));
    for (std::string line; at_a_terminal_;) {
      out_ << "Your prediction (a to d, Enter to skip, q to quit): " << std::flush;
      quit_ = !std::getline(std::cin, line);
      line = boost::to_lower_copy(boost::trim_copy(line));
      quit_ = quit_ || line == "q";
      if (quit_ || line.empty() || std::ranges::count(letters, line) > 0) return line;
    }
    return "";
  }

  void ask_and_explain(const studies::ExperimentResult& result) {
    out_ << '\n' << hanging("", result.question);
    for (std::size_t choice = 0; choice < letters.size(); ++choice)
      out_ << fmt::format("  {}) {}\n", letters.at(choice), studies::prediction_words.at(choice));
    const std::string guess = predict();
    if (quit_) return;
    const std::string answer = studies::letter_of(result.answer);
    asked_ += guess.empty() ? 0 : 1;
    right_ += guess == answer ? 1 : 0;
    const std::string_view lead = guess == answer ? "Right. The answer is" : "Wrong. The answer is";
    out_ << "\n  " << result.stories.front().command << "\n\n";
    for (const studies::Story& story : result.stories)
      out_ << reports::diagram_text(story.diagram) << '\n';
    out_ << hanging("", fmt::format("{} {}) {}.", guess.empty() ? "The answer is" : lead, answer,
                                    studies::prediction_words.at(index(result.answer))))
         << hanging("", result.explanation);
  }

  std::ostream& out_;
  bool at_a_terminal_;
  std::vector<std::size_t> answers_;
  std::size_t asked_ = 0;
  std::size_t right_ = 0;
  bool quit_ = false;
};

// The reference opens with a line that offers `verify`. That command does not know the exercise's
// settings, and fails a right answer, so the command that grades the answer takes its place.
std::string reference_for_exercise(const Invocation& call) {
  const std::string_view reference = text_of(starters(), "reference");
  return fmt::format("-- Test your repair with `idemsim learn {}`.{}",
                     fmt::join(call.as_typed({"exercise", "strategy"}), " "),
                     reference.substr(reference.find('\n')));
}

Exit write_or_grade(const Invocation& call, std::int64_t number) {
  const studies::Exercise& exercise = studies::exercises()[static_cast<std::size_t>(number - 1)];
  const auto chosen = call.value("strategy");
  const std::string path = chosen ? chosen->text : fmt::format("{}.lua", exercise.name);
  if (!boost::iends_with(path, ".lua"))
    chosen->refuse("an exercise is answered with a handler in a .lua file");
  if (std::error_code unknown; !std::filesystem::exists(path, unknown)) {
    write_new_file(
        path, fmt::format("{}\n{}\n{}",
                          boost::replace_all_copy(hanging("-- ", exercise.task), "\n   ", "\n-- "),
                          exercise.handler(), reference_for_exercise(call)));
    call.out << hanging("", exercise.task) << '\n'
             << hanging("", fmt::format(
                                "Wrote {}. Repair the handler in that file, and run this command "
                                "again to test it. You can also run it now, to see the bug.",
                                path));
    return Exit::ok;
  }
  const studies::Exploration exploration = exercise.grade(path, call.jobs());
  const std::string report = reports::document_of(exploration, {}).text;
  const bool passed = exploration.verdict == Verdict::safe;
  call.out << report.substr(0, report.find("\nCRASH WINDOWS")) << '\n'
           << (passed ? "PASSED. To see which faults were tried and what was assumed, run:\n"
                      : hanging("", fmt::format("NOT YET. Hint: {} For the whole report, run:",
                                                exercise.hint)))
           << "  " << exercise.command(path) << '\n';
  return exit_for(exploration.verdict);
}

Exit execute_learn(const Invocation& call) {
  if (const auto number = call.value("exercise"))
    return write_or_grade(call,
                          harness::read_integer(*number, 1, std::ssize(studies::exercises())));
  if (const auto path = call.value("out")) {
    if (!boost::iends_with(path->text, ".html")) path->refuse("the name must end in .html");
    write_whole_file(path->text, reports::lessons_page());
    return Exit::ok;
  }

  std::size_t first = 1;
  std::size_t last = studies::lessons().size();
  if (!call.operands.empty()) {
    first = last = static_cast<std::size_t>(harness::read_integer(
        harness::flag_value(call.operands.front(), "learn"), 1, std::ssize(studies::lessons())));
  }
  Quiz quiz(call);
  for (std::size_t number = first; number <= last && !quiz.has_quit(); ++number) quiz.teach(number);
  call.out << quiz.score();
  if (quiz.has_quit()) return Exit::ok;
  if (last < studies::lessons().size()) {
    call.out << fmt::format("Next: idemsim learn {}\n", last + 1);
    return Exit::ok;
  }
  call.out << "EXERCISES: repair a broken handler, and idemsim tests it against every fault.\n";
  for (std::size_t place = 0; place < studies::exercises().size(); ++place)
    call.out << fmt::format("  idemsim learn --exercise {}    {}\n", place + 1,
                            studies::exercises()[place].name);
  return Exit::ok;
}

}  // namespace

Command learn_command() {
  return {
      .name = "learn",
      .operands = "[LESSON]",
      .least_operands = 0,
      .most_operands = 1,
      .summary = "Learn why double charges happen, by predicting the results of runs",
      .details =
          "LESSON is a number. Without one, all the lessons are shown in order. If the\n"
          "input or the output is not a terminal, nothing is asked, and each answer\n"
          "follows its question.\n\n"
          "  idemsim learn\n"
          "  idemsim learn --out lessons.html\n"
          "  idemsim learn --exercise 1\n",
      .flags = {{"answers", "LIST", "Give the predictions in advance, such as b,c"},
                {"out", "FILE", "Write all the lessons as one HTML page"},
                {"exercise", "N",
                 "Write the broken handler of exercise N, or test the handler if its file exists"},
                {"strategy", "FILE.lua", "Keep the exercise's handler in this file"},
                jobs_flag},
      .execute = execute_learn};
}

}  // namespace idemsim::cli
