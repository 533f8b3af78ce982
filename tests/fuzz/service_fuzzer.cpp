// Any text is either refused as a service file, or gives one whose templates can be filled in.
#include <cstdint>

#include "base/require.hpp"
#include "live/service/order_ids.hpp"
#include "live/service/sample_record.hpp"
#include "live/service/service_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace idemsim;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // A set-up file or a template would be read from the disk.
  if (text.find("setup") != text.npos || text.find("files") != text.npos ||
      text.find("\\u") != text.npos)
    return 0;
  try {
    if (size % 4 == 0) live::parse_sample_record(text, "sample.json");
    const live::ServiceFile service = live::parse_service_file(text, "fuzz.service.json");
    require(service.charge().is_the_charge(), "the first effect is the charge");
    const live::Placeholders values = live::placeholders_of(live::fresh_order(1));
    for (const live::Effect& effect : service.effects) {
      if (effect.reply) live::rendered(*effect.reply, values);
    }
    if (service.record.value) live::rendered(*service.record.value, values);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
