// A TCP connection. The server takes its requests one at a time and in order, and replies come
// back in order. Giving up cancels nothing: what was sent still lands.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "sim/call.hpp"
#include "sim/server.hpp"

namespace idemsim::sim {

enum class OnTimeout : std::uint8_t { close, keep_open };

class Connection : public boost::intrusive_ref_counter<Connection, boost::thread_unsafe_counter> {
 public:
  static ConnectionPtr open(Process& client, Server& server, OnTimeout on_timeout);

  /// `serve(Responder<Answer>)` runs at the server, perhaps after the caller has died, so it must
  /// own what it reads. `complete(Reply<Answer>)` runs once in a later event, if the caller lives.
  template <class Answer, class Serve, class Complete>
  void call(CallOptions options, Serve serve, Complete complete) {
    start(new TypedCall<Answer, Serve, Complete>(*this, std::move(options), std::move(serve),
                                                 std::move(complete)));
  }

  /// The caller's end. Its other calls fail, and the server learns of it after what was sent.
  void close();
  /// The server's end. Requests that it has not answered are lost.
  void reset();
  /// Tells the server's model, once, that the connection is gone.
  void on_close(std::function<void()> listener) { close_listener_ = std::move(listener); }

  bool is_open() const { return !closed_ && !reset_; }
  Time lost_at() const { return lost_at_; }
  /// Whether some request is still to be answered.
  bool awaits_server() const;
  /// Whether background calls pass undisturbed, and nothing else is under way. The server may
  /// hold each for up to `hold`.
  bool steady(Duration hold) const;

 private:
  friend class Call;
  friend class Server;

  Connection(Process& client, Server& server, OnTimeout on_timeout);

  void start(const CallPtr& call);
  void take_turn(Call& call);
  void move_on();
  Call* next_to_serve() const;
  Call* next_to_return() const;
  void receive_close();

  Process& client_;
  Server& server_;
  OnTimeout on_timeout_;
  std::vector<CallPtr> calls_;
  std::function<void()> close_listener_;
  Timer close_hop_;
  Time lost_at_;
  bool closed_ = false;
  bool close_arrived_ = false;
  bool reset_ = false;
  bool refused_ = false;
  bool silent_ = false;
  bool listed_ = false;
};

}  // namespace idemsim::sim
