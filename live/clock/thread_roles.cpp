#include "live/clock/thread_roles.hpp"

#include <algorithm>
#include <array>

namespace idemsim::live {
namespace {

// HotSpot's own threads, which run no Java code.
constexpr auto of_any_jvm = std::to_array<std::string_view>(
    {"VM Thread", "VM Periodic Tas", "Monitor Deflati", "C1 CompilerThre", "G1 Service"});

// The network threads and the request handlers. Delayed requests expire in other threads.
constexpr std::string_view brokers_request_threads = "data-plane-kafk";

// Metrics, quotas and share groups, and the JVM's threads for finalizers and diagnostics.
constexpr auto unrelated_in_a_broker = std::to_array<std::string_view>(
    {"metrics-meter-t", "client-metrics-", "SensorExpiryThr", "-Thrott", "controller-0-Th",
     "share-", "persister-state", "PersisterStateM", "Common-Cleaner", "Finalizer",
     "Notification Th", "Signal Dispatch", "VM Periodic Tas", "C1 CompilerThre"});

}  // namespace

ThreadRole role_of_a_thread(std::string_view name, bool is_in_a_broker) {
  const auto is_in_the_name = [name](std::string_view part) {
    return name.find(part) != name.npos;
  };
  if (is_in_a_broker && std::ranges::any_of(unrelated_in_a_broker, is_in_the_name))
    return ThreadRole::unrelated;
  if (std::ranges::count(of_any_jvm, name) > 0 ||
      (is_in_a_broker && name == brokers_request_threads))
    return ThreadRole::woken_by_its_work;
  return ThreadRole::ordinary;
}

}  // namespace idemsim::live
