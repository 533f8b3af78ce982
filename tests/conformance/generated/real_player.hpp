// Plays the scripts of one world, one after another, on the same servers and consumers.
#pragma once

#include "live/executor/session.hpp"

namespace idemsim::conformance {

class RealPlayer {
 public:
  /// `consumer` is the command that runs the reference consumers.
  RealPlayer(harness::Scenario world, const std::string& consumer, bool in_real_time);

  /// Plays the scenario with orders of its own. Returns nothing after Ctrl-C.
  std::optional<live::PlayedCase> play(harness::Scenario scenario);
  /// Keeps the logs of the servers and consumers that played the last script.
  void keep_logs() { session_->keeps_logs = true; }

 private:
  bool make_ready();
  bool handles_orders();
  Payment next_order();

  harness::Scenario world_;
  live::Plan plan_;
  std::optional<live::Session> session_;
  std::set<Service> stores_;
  std::uint32_t orders_ = 0;
  /// A broker has crashed, so the leaders are no longer where the model begins with them.
  bool needs_new_servers_ = true;
};

}  // namespace idemsim::conformance
