#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace idemsim::cli {

/// Replaces the file in one step, so that an error or a kill leaves the old one whole.
void write_whole_file(const std::string& path, std::string_view contents);
void write_whole_file(const std::string& path, const TextWriter& write);

/// Creates the file, and throws an InputError if it already exists.
void write_new_file(const std::string& path, std::string_view contents);

/// Writes STEM.EXTENSION in the folder, and returns its path. A file with other contents is never
/// overwritten: the new one is then STEM-2.EXTENSION, and so on.
std::string write_under_a_free_name(const std::string& folder, const std::string& stem,
                                    std::string_view extension, std::string_view contents);

/// Creates the folder and its parents if needed. Throws an InputError if it is not writable.
void prepare_folder(const std::string& path);

/// Refuses a path whose folder is missing.
void require_a_folder_for(const std::string& path);

/// Refuses an output path that is one of the command's inputs.
void refuse_to_overwrite(const std::string& path, const std::string& input);

}  // namespace idemsim::cli
