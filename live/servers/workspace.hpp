// The private temporary folder of a live run.
#pragma once

#include <filesystem>
#include <string>

namespace idemsim::live {

class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  /// Removes it all, or all but the logs.
  ~Workspace();

  /// A new folder for a server's files.
  std::filesystem::path folder(const std::string& name) const;
  std::filesystem::path log(const std::string& name) const {
    return root_ / "logs" / (name + ".log");
  }
  /// Returns where they are, if there are any.
  std::string keep_logs();

 private:
  std::filesystem::path root_;
  bool keeps_logs_ = false;
};

}  // namespace idemsim::live
