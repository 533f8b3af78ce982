// `idemsim verify NAME.service.json`.
#pragma once

#include "cli/command.hpp"

namespace idemsim::cli {

/// Whether the name ends in .service.json, or the file is JSON with a "command".
bool is_a_service_file(const std::string& path);

/// `flags` are those that affect the result, as the report is to repeat them.
Exit verify_service(const Invocation& call, const std::vector<std::string>& flags);

}  // namespace idemsim::cli
