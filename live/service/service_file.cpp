#include "live/service/service_file.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <fnmatch.h>

#include "live/service/order_ids.hpp"

namespace idemsim::live {

bool Route::matches(std::string_view request_method, std::string_view target,
                    const std::string& request_host) const {
  const auto is_the_host = [this](const std::string& name) {
    return fnmatch(host.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  if (!host.empty() && !is_the_host(request_host) &&
      !is_the_host(request_host.substr(0, request_host.rfind(':'))))
    return false;
  std::string pattern;
  for (const char letter : path) {
    if (letter == '?' || letter == '[' || letter == '\\') pattern += '\\';
    pattern += letter;
  }
  if (path.find('?') == path.npos) target = target.substr(0, target.find('?'));
  return method == request_method && fnmatch(pattern.c_str(), std::string(target).c_str(), 0) == 0;
}

std::string ServiceFile::name() const {
  std::filesystem::path stem = std::filesystem::path(path).stem();
  if (boost::iequals(stem.extension().string(), ".service")) stem = stem.stem();
  return stem.string();
}

std::string ServiceFile::all_contents() const {
  std::string all = contents + " " + (setup.sql ? setup.sql->text : "");
  if (setup.after_start) all += " " + setup.after_start->text;
  for (const harness::Value& file : files) all += " " + file.text;
  return all;
}

void ServiceFile::apply_to(harness::Scenario& scenario) const {
  for (const Payment& each : scenario.workload.listed) {
    if (each.type.empty() ||
        (events.contains(each.type) && scenario.workload.find_order(each.order_id)))
      continue;
    throw InputError(fmt::format(
        R"(`live` can send a record of the type "{}" only for a payment of the scenario, and only if a service file describes it under "events")",
        each.type));
  }
  if (!is_a_file()) return;
  scenario.kafka.topic = topic;
  if (!group.empty()) scenario.kafka.group = group;
  if (!charge().from_contract) {
    scenario.charge =
        charge().kind == Effect::Kind::http ? ChargeKind::gateway : ChargeKind::database;
  }
  give_long_ids(scenario);
}

ServiceFile service_by_contract(std::vector<std::string> command) {
  ServiceFile service{.command = std::move(command)};
  Effect& charge = service.effects.emplace_back();
  charge.name = "charge";
  charge.source = harness::flag_value("POST /charges", "");
  charge.route = {"POST", "/charges"};
  charge.idempotency_header = "Idempotency-Key";
  charge.reply = harness::flag_value(R"({"status":"charged"})", "");
  charge.from_contract = true;
  return service;
}

}  // namespace idemsim::live
