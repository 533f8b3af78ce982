// One request and its reply, from the caller to the server and back.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "sim/call_interceptor.hpp"
#include "sim/server.hpp"

namespace idemsim::sim {

enum class Failure : std::uint8_t {
  none,
  timed_out,
  disconnected,
  refused,        ///< The connection was never made.
  failed_before,  ///< A fault answered in the server's place.
  failed_after,   ///< A fault replaced the server's answer.
};

/// What the caller hears. `answer` means something only if there is no failure.
template <class Answer>
struct Reply {
  Answer answer{};
  Failure failure = Failure::none;
  /// The error that a fault answered with.
  std::uint8_t error = 0;

  bool injected() const {
    return failure == Failure::failed_before || failure == Failure::failed_after;
  }
};

struct CallOptions {
  CallSite site;
  /// The key of the latency draw.
  std::uint64_t key = 0;
  std::optional<Duration> timeout;
  Lane lane = Lane::foreground;
};

class Call : public boost::intrusive_ref_counter<Call, boost::thread_unsafe_counter> {
 public:
  Call(Connection& connection, CallOptions options);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call();

  CallSite& site() { return options_.site; }
  Duration work_time() const { return work_time_; }
  /// False once the connection has been reset under the server.
  bool awaits_answer() const { return world_ == World::serving; }
  /// False once the caller has died or given up.
  bool awaited() const;
  /// Sends the reply. A background call whose answer matters gets a foreground reply.
  void answered(Lane lane);

 private:
  friend class Connection;

  enum class World : std::uint8_t {
    queued,    // The process is paused, and the fault point is still ahead.
    cleared,   // Past the fault point, but not sent.
    outbound,  // On the wire.
    arrived,   // At the server, behind an earlier request.
    serving,
    answered,  // About to pass the second fault point.
    inbound,
    returned,  // At the caller, behind an earlier reply.
    lost,
    finished,
  };

  virtual void serve() = 0;
  virtual void complete(Failure failure, std::uint8_t error) = 0;

  void advance();
  void intercept(Phase phase);
  void send();
  void send_reply();
  void travel(World world, Duration duration);
  void fall_silent();
  void give_up_at(Time time, Failure failure);
  void give_up();
  void tell_caller(Failure failure);

  ConnectionPtr connection_;
  CallOptions options_;
  Timer hop_;
  Timer patience_;
  Interference interference_;
  Duration one_way_{};
  Duration work_time_{};
  World world_ = World::queued;
  Failure failure_ = Failure::none;
  Failure giving_up_ = Failure::none;
  std::uint8_t error_ = 0;
  bool told_ = false;
  /// It was sent while its host was cut off, so only the sender has a copy.
  bool unsent_ = false;
};

using CallPtr = boost::intrusive_ptr<Call>;

/// The server's handle on a request. It may be kept, and answered in a later event.
template <class Answer>
class Responder {
 public:
  Responder(Call& call, Answer& slot) : call_(&call), slot_(&slot) {}

  void operator()(Answer answer, Lane lane = Lane::foreground) const {
    if (!call_->awaits_answer()) return;
    *slot_ = std::move(answer);
    call_->answered(lane);
  }
  Call& call() const { return *call_; }

 private:
  CallPtr call_;
  Answer* slot_;
};

template <class Answer, class Serve, class Complete>
class TypedCall final : public Call {
 public:
  TypedCall(Connection& connection, CallOptions options, Serve on_serve, Complete on_complete)
      : Call(connection, std::move(options)),
        serve_(std::move(on_serve)),
        complete_(std::move(on_complete)) {}

 private:
  void serve() override { serve_(Responder<Answer>(*this, answer_)); }
  void complete(Failure failure, std::uint8_t error) override {
    complete_(Reply<Answer>{std::move(answer_), failure, error});
  }

  Serve serve_;
  Complete complete_;
  Answer answer_{};
};

}  // namespace idemsim::sim
