// Writes a service file from what a service did for one order. A comment marks each guess.
#pragma once

#include <string>

#include "studies/service/watched_order.hpp"

namespace idemsim::studies {

/// The least that a service file can say: the command and the sample. `path` is the file's.
live::ServiceFile service_to_watch(const std::string& path, const std::vector<std::string>& command,
                                   const live::SampleRecord& sample);

std::string draft_of(const WatchedOrder& watched, const live::SampleRecord& sample);

}  // namespace idemsim::studies
