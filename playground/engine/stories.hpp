// Stories that carry their scenario file, so that the page can add a fault to them or download
// them.
#pragma once

#include <string>

#include "reports/data/json_parts.hpp"

namespace idemsim::playground {

using reports::Json;

/// Adds the scenario file, its consumers and the command that replays it to a story's view.
Json with_its_scenario(Json story, const std::string& scenario_text);

/// Plays a scenario file. The story follows `order`, unless only other orders went wrong.
Json story_of_file(const std::string& scenario_text, const std::string& order);

struct AddedFault {
  /// The position of a step in the story of the order.
  std::size_t step = 0;
  std::string consumer;
  /// How long the consumer is paused. If this is empty, it crashes.
  std::string pause;
};

/// The scenario file with the fault added just after that step.
std::string with_added_fault(const std::string& scenario_text, const std::string& order,
                             const AddedFault& fault);

}  // namespace idemsim::playground
