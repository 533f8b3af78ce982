#include "harness/config/import/transactions.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

constexpr auto transaction_limits = std::to_array<DeclaredProperty>({
    {"transaction.timeout.ms", DeclaredProperty::Conversion::verbatim,
     "producer.transaction.timeout.ms"},
    {"max.block.ms", DeclaredProperty::Conversion::verbatim, "producer.max.block.ms"},
});

// The replicas of a deployment get the same variables, so a placeholder such as ${TX_PREFIX} does
// not make their prefixes differ. Nor does #{...}, which Spring Boot does not evaluate here.
bool differs_between_instances(const Sources& sources, Entry prefix) {
  if (!prefix.variable.empty() && prefix.value.find("$(") != std::string::npos) {
    // This is how Kubernetes refers to another variable.
    boost::replace_all(prefix.value, "$(", "${");
    boost::replace_all(prefix.value, ")", "}");
  }
  bool differs = false;
  resolve(prefix, [&](const std::string& name) -> std::optional<std::string> {
    const Entry* property = sources.find_in_files(name);
    if (property != nullptr && property->variable.empty()) return property->value;
    if (!name.starts_with("random.") && !names_the_instance(name)) return std::nullopt;
    differs = true;
    return "";
  });
  return differs;
}

}  // namespace

bool map_transactions(PropertyMapper& mapper, std::string_view key,
                      std::span<const std::string_view> producer_maps) {
  const Entry* prefix = mapper.sources.find(key);
  if (prefix == nullptr || (prefix->unknown.empty() && prefix->value.empty())) return false;
  mapper.set_derived("producer.transactional.id", "set", *prefix);
  mapper.set_derived("producer.shared_transactional_id",
                     differs_between_instances(mapper.sources, *prefix) ? "false" : "true",
                     *prefix);
  for (const std::string_view properties : producer_maps)
    mapper.map_declared(properties, transaction_limits);
  return true;
}

}  // namespace idemsim::harness::config
