#include "studies/given_settings.hpp"

#include <algorithm>

#include "reports/story/command_line.hpp"
#include "studies/verify/subject.hpp"

namespace idemsim::studies {

std::vector<harness::Override> settings_to_give(const VerifyRequest& request) {
  using harness::Override;
  const Subject subject(request);
  const std::vector<Override> applied = subject.in("one-order").overrides;
  std::vector<Override> given = request.settings;
  std::erase_if(given, [&](const Override& setting) {
    const std::string name = setting.name();
    return setting.is_default && std::ranges::count(applied, name, &Override::name) >
                                     std::ranges::count(request.settings, name, &Override::name);
  });
  reports::erase_replaced_defaults(given, request.strategy);
  // Without a configuration file, `verify` would assume "earliest" in place of Kafka's default.
  constexpr std::string_view reset = "consumer.auto.offset.reset";
  if (request.has_config && !subject.states(reset) &&
      harness::last_override(given, reset) == nullptr)
    given.push_back(harness::parse_override(std::string(reset) + "=latest"));
  return given;
}

}  // namespace idemsim::studies
