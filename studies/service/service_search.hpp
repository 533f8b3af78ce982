// Searches a real service for a violation, with no hint. It learns the fault points from the
// proxies, plays each fault on fresh orders with shortcuts, and confirms each finding without them.
#pragma once

#include "base/journal.hpp"
#include "live/executor/service_executor.hpp"
#include "studies/service/service_request.hpp"
#include "studies/service/service_result.hpp"

namespace idemsim::studies {

/// Throws an InputError if the service does not start, or does not handle an order with no fault.
/// With a `journal`, a search that was cut short is resumed.
ServiceResult search_service(const ServiceRequest& request, Journal<live::CaseSummary>* journal);

/// The same on an executor whose cases have the settings of `world_of(request)`.
ServiceResult search_service(const ServiceRequest& request, live::ServiceExecutor& executor,
                             Journal<live::CaseSummary>* journal);

}  // namespace idemsim::studies
