// The real Redis.
#pragma once

#include <map>

#include "live/servers/real_server.hpp"

namespace idemsim::live {

class RedisServer final : public RealServer {
 public:
  RedisServer(const Workspace& space, const redis::Settings& settings)
      : RealServer("Redis", space), settings_(settings) {}

  void flush_all() { run({"FLUSHALL"}); }
  /// Each key that expires, with the time that it has left.
  std::map<std::string, Duration> times_to_live();

 private:
  std::vector<LaunchOptions> launches() override;
  std::string run(const std::vector<std::string>& command);

  const redis::Settings& settings_;
};

}  // namespace idemsim::live
