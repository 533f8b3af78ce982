// Writes a service file from what a service did for one order. A comment marks each guess.
#pragma once

#include <string>

#include "studies/service/watched_order.hpp"

namespace idemsim::studies {

/// What the user has said of the service. All but the first three are empty unless they were given.
struct DraftRequest {
  /// The service file's.
  std::string path;
  std::vector<std::string> command;
  live::SampleRecord sample;
  std::string database;
  /// The path from the service file's folder.
  std::string setup_sql;
  /// For a shell.
  std::string setup_command;
  std::string each_order;
  std::string start_timeout;
  std::vector<std::string> topics;
};

struct Draft {
  std::string text;
  bool has_an_effect = false;
};

/// A service file with only what the user has said.
live::ServiceFile service_to_watch(const DraftRequest& request);

Draft draft_of(DraftRequest request, const WatchedOrder& watched);

}  // namespace idemsim::studies
