#pragma once

#include <string>
#include <string_view>

namespace idemsim::cli {

/// Replaces the file in one step, so that an error or a kill leaves the old one whole.
void write_whole_file(const std::string& path, std::string_view contents);

/// Refuses an output path that is one of the command's inputs.
void refuse_to_overwrite(const std::string& path, const std::string& input);

}  // namespace idemsim::cli
