// The lessons and exercises of `idemsim learn`.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "studies/explore.hpp"
#include "studies/story.hpp"

namespace idemsim::studies {

enum class Prediction : std::uint8_t { once, twice, lost, stuck };
inline constexpr std::array<std::string_view, 4> prediction_words{
    "each order is charged once", "an order is charged twice",
    "an order is never charged, and the consumer moves on", "the partition is stuck"};

/// "a" to "d".
std::string letter_of(Prediction prediction);

/// A question about one run. The texts hold placeholders, which are filled in from the run, as
/// {charges} is, or from the scenario, as {gateway_timeout} is.
struct Experiment {
  std::string_view question;
  std::string_view scenario;
  std::vector<std::string_view> settings;
  /// The outcome that the explanation describes.
  Prediction explains{};
  std::string_view explanation;
  /// Words that the run's stories must contain, in this order, for the explanation to be true.
  std::vector<std::string_view> evidence;
  /// The id of a further order that the texts speak of, whose story is told too.
  std::string_view other_order;
};

struct Lesson {
  std::string_view name;
  std::string_view introduction;
  std::vector<Experiment> experiments;
};

std::span<const Lesson> lessons();

/// An experiment's texts with the figures filled in, and the story of its run.
struct ExperimentResult {
  std::string question;
  Prediction answer{};
  std::string explanation;
  /// The second, if there is one, is that of `Experiment::other_order`.
  std::vector<Story> stories;
};

/// The one choice that is true of the run.
Prediction right_prediction(const harness::RunResult& result);

/// Throws std::logic_error if the run disagrees with the explanation, which is a bug in idemsim.
ExperimentResult run_experiment(const Experiment& experiment);

struct Exercise {
  /// The broken handler is exercises/NAME.lua.
  std::string_view name;
  std::string_view task;
  std::string_view hint;
  ChargeKind charge{};

  std::string_view handler() const;
  /// The `idemsim explore` command that does the same search as `grade`.
  std::string command(const std::string& path) const;
  Exploration grade(const std::string& path, unsigned jobs) const;
};

std::span<const Exercise> exercises();

}  // namespace idemsim::studies
