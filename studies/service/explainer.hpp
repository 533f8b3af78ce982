// Gives each finding of a real service the line of code behind it, and a fix. That takes further
// plays of its script, which come after the search so that they cannot change what it finds.
#pragma once

#include "live/executor/service_executor.hpp"
#include "studies/service/service_fix.hpp"
#include "studies/service/service_request.hpp"
#include "studies/service/service_result.hpp"

namespace idemsim::studies {

class Explainer {
 public:
  /// Nothing is played if the search `was_stopped`.
  Explainer(const ServiceRequest& request, live::Platform platform, live::ServiceExecutor& executor,
            bool was_stopped)
      : request_(request),
        platform_(platform),
        executor_(executor),
        why_stopped_(was_stopped ? "the search was stopped" : "") {}

  void explain(ServiceFinding& finding);

 private:
  live::CallStack find_the_line(const Mistake& mistake, ServiceFinding& finding);
  Fix try_the_fix(const ServiceFix& offer, const ServiceFinding& finding);
  /// Returns nothing, and sets `why_stopped_`, if no more can be played.
  std::optional<live::CaseSummary> play(const live::PlannedCase& planned, Attempt attempt,
                                        const std::string& news);

  const ServiceRequest& request_;
  live::Platform platform_;
  live::ServiceExecutor& executor_;
  /// A clause, or empty while cases can be played.
  std::string why_stopped_;
};

}  // namespace idemsim::studies
