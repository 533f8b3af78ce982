#include "studies/service/service_request.hpp"

#include "live/executor/playable.hpp"

namespace idemsim::studies {

harness::ScenarioFile world_file() { return {text_of(search_files(), "world"), "verify"}; }

std::vector<harness::Override> settings_for_either_protocol(const ServiceRequest& request) {
  std::vector settings{harness::parse_override("broker.group.consumer.session.timeout.ms=6000"),
                       harness::parse_override("broker.group.consumer.heartbeat.interval.ms=500")};
  settings.insert(settings.end(), request.settings.begin(), request.settings.end());
  return settings;
}

harness::Scenario world_of(const ServiceRequest& request) {
  for (const harness::Override& setting : request.settings) {
    if (setting.section == "workload" || setting.value.key == "workload" ||
        setting.value.key == "script")
      setting.value.refuse("verify chooses the orders and the faults itself");
  }
  harness::Scenario world = world_file().read(settings_for_either_protocol(request));
  request.plan.service.apply_to(world);
  live::require_playable(world, request.plan.service.path, request.plan.time_limit);
  return world;
}

}  // namespace idemsim::studies
