// What `verify`, `live` and `check` share when they start a user's service.
#pragma once

#include "base/text.hpp"
#include "cli/command.hpp"
#include "live/executor/plan.hpp"

namespace idemsim::cli {

/// A plan that tells its news on the console, and waits as long as the service may take to start.
inline live::Plan plan_for(const Invocation& call, live::ServiceFile service) {
  live::Plan plan{std::move(service)};
  plan.in_real_time = call.has("real-time");
  plan.time_to_join = plan.service.start_timeout.value_or(plan.time_to_join);
  plan.say = [&call](const std::string& news) { call.err << printable(news) << '\n'; };
  return plan;
}

}  // namespace idemsim::cli
