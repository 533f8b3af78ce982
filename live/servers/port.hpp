// A loopback port that is reserved for the whole run.
#pragma once

#include <cstdint>

namespace idemsim::live {

/// Reserves the port with a socket that never listens. Our server can still bind to the port, but
/// the system hands it to no other program, so idemsim never connects to someone else's server.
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
