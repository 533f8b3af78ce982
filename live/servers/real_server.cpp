#include "live/servers/real_server.hpp"

namespace idemsim::live {

bool RealServer::ready() {
  if (crashes_ > 0) return false;
  if (!child_) {
    pending_launches_ = launches();
    pending_launches_.back().clock = workspace.clock;
  }
  if (child_ && child_->running()) {
    ready_ = ready_ || (pending_launches_.empty() && answers());
    return ready_;
  }
  if (child_ && (pending_launches_.empty() || !child_->succeeded()))
    child_->fail_with_log(name_ + (ready_ ? " has stopped" : " did not start"));
  child_ = std::make_unique<ChildProcess>(pending_launches_.front());
  pending_launches_.erase(pending_launches_.begin());
  return false;
}

void RealServer::crash() {
  ++crashes_;
  ready_ = false;
  child_.reset();
}

void RealServer::discard() {
  ready_ = false;
  child_.reset();
  std::filesystem::remove_all(own_folder());
}

void RealServer::restart() {
  if (--crashes_ > 0) return;
  LaunchOptions launch = launches().back();
  launch.clock = workspace.clock;
  child_ = std::make_unique<ChildProcess>(std::move(launch));
}

}  // namespace idemsim::live
