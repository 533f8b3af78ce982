// A loopback port that is ours for the whole run.
#pragma once

#include <cstdint>

namespace idemsim::live {

/// It holds the port with a socket that never listens. A server can bind beside that, but the
/// system gives the number to no other program, so we never connect to a stranger.
class Port {
 public:
  Port();
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port();

  std::uint16_t number() const { return number_; }
  bool is_listened_on() const;

 private:
  int socket_;
  std::uint16_t number_ = 0;
};

}  // namespace idemsim::live
