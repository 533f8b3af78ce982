// The private temporary folder of a live run.
#pragma once

#include <filesystem>
#include <string>

#include "live/servers/confinement.hpp"

namespace idemsim::live {

class MovedClock;

class Workspace {
 public:
  /// It is made in `parent`, or else in TMPDIR.
  explicit Workspace(const std::filesystem::path& parent = {});
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  /// Removes the folder. After keep_logs() the logs stay.
  ~Workspace();

  /// A new folder for a server's files.
  std::filesystem::path folder(const std::string& name) const;
  std::filesystem::path log(const std::string& name) const {
    return root_ / "logs" / (name + ".log");
  }
  /// Keeps the logs after the run, and returns their folder, or an empty string if there are none.
  std::string keep_logs();

  /// What the user's commands in this run are started with. It names files in this folder.
  Confinement confinement;
  /// If set, the servers and the service follow this clock.
  MovedClock* clock = nullptr;

 private:
  std::filesystem::path root_;
  bool keeps_logs_ = false;
};

}  // namespace idemsim::live
