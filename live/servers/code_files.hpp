// Which code a service ran: the files that its processes have read or looked for, wherever they
// are. The cases in a results store count only while every one of those files is as it was.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace idemsim::live {

/// A text for each path, which changes when the file does.
using FileStamps = std::map<std::string, std::string>;

/// Follows a `Confinement::file_log`. Create it before the service starts.
class CodeFiles {
 public:
  explicit CodeFiles(std::filesystem::path file_log);

  /// The files that the service has begun to use since the last call. A file comes a second time if
  /// the service has since written it, and is from then on its data and not its code.
  FileStamps newly_used();
  /// A hash of the contents of each file in or below `folder` that the service has read and not
  /// written, and of each file that `command` names. The keys are paths from `folder`, so that they
  /// are the same on another machine.
  std::map<std::string, std::string> hashes(const std::filesystem::path& folder,
                                            const std::vector<std::string>& command);

 private:
  std::filesystem::path log_;
  std::streamoff read_so_far_ = 0;
  timespec began_{};
  std::set<std::string> read_;
  std::set<std::string> written_;
  std::set<std::string> listings_;
};

/// The path of a file that is no longer as its stamp says, if there is one.
std::optional<std::string> a_changed_file_among(const FileStamps& stamps);

}  // namespace idemsim::live
