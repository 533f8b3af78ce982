#include "harness/search/worlds.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/search/fault_set.hpp"

namespace idemsim::harness {
namespace {

WorldPass read_pass(const Value& value) {
  require_keys(value, spellings("turn", "faults", "long", "several_faults", "longest", "parts"));
  WorldPass pass{.turn = read_count(required(value, "turn"))};
  if (const Value* faults = value.find("faults"))
    pass.faults = is_word(*faults, "none") ? FaultSet() : read_faults(*faults);
  if (const Value* is_long = value.find("long")) pass.has_long_faults = read_bool(*is_long);
  if (const Value* several = value.find("several_faults"))
    pass.has_several_faults = read_bool(*several);
  if (const Value* longest = value.find("longest")) pass.longest = read_duration(*longest);
  if (const Value* parts = value.find("parts"))
    pass.parts = static_cast<std::uint32_t>(read_count(*parts));
  return pass;
}

SearchWorld read_world(const Embedded& embedded) {
  const std::string name(embedded.name);
  const Value root = parse_json(embedded.text, name);
  Value scenario = root;
  std::erase_if(scenario.items, [](const Value& member) {
    return member.key == "needs" || member.key == "covered_by" || member.key == "passes";
  });

  SearchWorld world{.file = ScenarioFile(std::move(scenario), name)};
  world.scenario = world.file.read();
  if (const Value* needs = root.find("needs")) {
    world.needs = static_cast<SearchWorld::Needs>(
        read_choice(*needs, "need",
                    spellings("nothing", "gateway-charge", "second-payments", "cancellations")));
  }
  if (const Value* other = root.find("covered_by")) world.covered_by = other->text;
  for (const Value& pass : required(root, "passes").items) world.passes.push_back(read_pass(pass));
  return world;
}

std::vector<SearchWorld> read_worlds() {
  std::vector<SearchWorld> worlds;
  for (const Embedded& file : world_files()) worlds.push_back(read_world(file));
  std::ranges::sort(worlds, {}, [](const SearchWorld& world) {
    return std::pair(world.passes.at(0).turn, world.name());
  });
  return worlds;
}

}  // namespace

FaultSet WorldPass::all_faults_but_kafka_outages() {
  return fault_kinds_where([](FaultKind kind) {
    return kind.action != Action::outage || kind.service != Service::kafka;
  });
}

std::string SearchWorld::summary() const {
  return scenario.description.substr(0, scenario.description.find('.') + 1);
}

bool SearchWorld::has_only(const FaultSet& chosen) const {
  return std::ranges::all_of(scenario.script, [&chosen](const Step& step) {
    const auto is_its_kind = [&step](FaultKind kind) { return kind.action == step.action; };
    return (chosen & fault_kinds_where(is_its_kind)).any();
  });
}

const std::vector<SearchWorld>& all_worlds() {
  static const std::vector<SearchWorld> worlds = read_worlds();
  return worlds;
}

const SearchWorld& world_named(std::string_view name) {
  const auto found = std::ranges::find(all_worlds(), name, &SearchWorld::name);
  require(found != all_worlds().end(), "a world that the code names has a file");
  return *found;
}

}  // namespace idemsim::harness
