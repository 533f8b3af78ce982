#include "reports/text/diagram_text.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace idemsim::reports {

std::string diagram_text(const Diagram& diagram) {
  std::string text = hanging("", fmt::format("What happened to order {}:", diagram.order));
  for (const Diagram::Step& step : diagram.steps) {
    const std::string actor = step.message ? padded(step.message->actor, 8) + " " : "";
    text += hanging(fmt::format("{:>12}  {}", step.time_text(), actor), step.text);
  }
  return text;
}

}  // namespace idemsim::reports
