// One order's story as a sequence diagram. pages/story.js declares the form of its JSON.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/spec/order_snapshot.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/story/timeline.hpp"

namespace idemsim::reports {

/// The trace entry behind a row of the timeline, and what the servers held just after it.
struct Moment {
  Event event;
  harness::OrderSnapshot glimpse;
};

/// `moments` has one for each of the rows that has an entry.
Json diagram_of(const harness::Scenario& scenario, PaymentId order,
                const std::vector<Timeline::Row>& rows, const std::vector<Moment>& moments);

std::string diagram_text(const Json& diagram);
std::string diagram_svg(const Json& diagram, const std::string& title);
std::string diagram_mermaid(const Json& diagram, const std::string& title);

}  // namespace idemsim::reports
