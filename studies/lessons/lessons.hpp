// The lessons and exercises of `idemsim learn`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/explore.hpp"
#include "studies/story.hpp"

namespace idemsim::studies {

enum class Prediction : std::uint8_t { once, twice, lost, stuck };
inline constexpr std::array<std::string_view, 4> prediction_words{
    "each order is charged once", "an order is charged twice", "an order is never charged",
    "the partition is stuck"};

/// Its text takes each figure from the run, as {charges}, or from the scenario, as
/// {gateway_timeout}.
struct Experiment {
  std::string_view question;
  std::string_view scenario;
  std::vector<std::string_view> settings;
  /// What the explanation is written for.
  Prediction explains{};
  std::string_view explanation;
  /// Words of the run's story that the explanation rests on, in order.
  std::vector<std::string_view> evidence;
};

struct Lesson {
  std::string_view name;
  std::string_view introduction;
  std::vector<Experiment> experiments;
};

std::span<const Lesson> lessons();

/// With `question`, `answer` as a letter, `explanation`, and the run's story. It is our own bug if
/// the run disagrees with the explanation.
Json perform(const Experiment& experiment);

struct Exercise {
  /// Its handler is exercises/NAME.lua.
  std::string_view name;
  std::string_view task;
  std::string_view hint;
  ChargeKind charge{};

  std::string_view handler() const;
  /// The command that `mark` stands for.
  std::string command(const std::string& path) const;
  harness::Exploration mark(const std::string& path, unsigned jobs) const;
};

std::span<const Exercise> exercises();

std::string lessons_page();

}  // namespace idemsim::studies
