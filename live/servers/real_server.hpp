// A server's process. The first call of ready() starts it, and no call waits for the start to
// finish.
#pragma once

#include <memory>

#include "harness/spec/scenario.hpp"
#include "live/servers/child_process.hpp"
#include "live/servers/port.hpp"
#include "live/servers/workspace.hpp"

namespace idemsim::live {

class RealServer {
 public:
  RealServer(const RealServer&) = delete;
  RealServer& operator=(const RealServer&) = delete;
  virtual ~RealServer() = default;

  /// Throws an InputError if the server cannot start, or has exited.
  bool ready();
  bool started() const { return child_ != nullptr; }
  /// Sends SIGKILL. The server is not ready until each crash has had its `restart`.
  void crash();
  void restart();
  /// Ends the server and deletes its files, so that the next `ready` starts it with no data.
  void discard();

  const Port port;

 protected:
  RealServer(std::string name, const Workspace& space) : workspace(space), name_(std::move(name)) {}

  /// The commands to run in order: any that prepare the server's files, and then the server itself.
  virtual std::vector<LaunchOptions> launches() = 0;
  virtual bool answers() { return port.is_listened_on(); }

  /// The folder of the server's files.
  std::filesystem::path own_folder() const { return workspace.folder(name_); }

  const Workspace& workspace;

 private:
  std::string name_;
  std::vector<LaunchOptions> pending_launches_;
  std::unique_ptr<ChildProcess> child_;
  bool ready_ = false;
  int crashes_ = 0;
};

}  // namespace idemsim::live
