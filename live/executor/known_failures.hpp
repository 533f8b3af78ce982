// Recognises, from a service's log, the failures to start whose cause lies in what idemsim gave it.
#pragma once

#include "live/servers/child_process.hpp"

namespace idemsim::live {

/// The service uses KIP-848's group protocol, and its client has refused the session timeout.
bool has_refused_classic_settings(const std::filesystem::path& log);

/// A sentence on why the command has failed, or an empty string if its log shows no known cause.
std::string known_cause_of_failure(const LaunchOptions& launch);

/// The `ServerKind::name` of the database whose driver is in the command's jar, or an empty string.
std::string database_with_a_driver_in(const LaunchOptions& launch);

/// A sentence on the embedded store that the log shows the service to use, or an empty string.
std::string embedded_store_in(const std::filesystem::path& log);

/// A sentence without its full stop, if the log shows that kafka-go could not send to a topic that
/// does not exist. Otherwise it is empty.
std::string missing_topic_in(const std::filesystem::path& log);

}  // namespace idemsim::live
