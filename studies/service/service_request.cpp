#include "studies/service/service_request.hpp"

#include "live/executor/playable.hpp"

namespace idemsim::studies {

harness::ScenarioFile world_file() { return {text_of(search_files(), "world"), "verify"}; }

harness::Scenario world_of(const ServiceRequest& request) {
  for (const harness::Override& setting : request.settings) {
    if (setting.section == "workload" || setting.value.key == "workload" ||
        setting.value.key == "script")
      setting.value.refuse("verify chooses the orders and the faults itself");
  }
  harness::Scenario world = world_file().read(request.settings);
  request.plan.service.apply_to(world);
  live::require_playable(world, request.plan.service.path);
  return world;
}

}  // namespace idemsim::studies
