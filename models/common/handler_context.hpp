// The state that the Redis, database and gateway clients of one listener thread share: which record
// is being handled, and the random keys of its calls.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "models/common/environment.hpp"
#include "sim/connection.hpp"
#include "sim/thread.hpp"

namespace idemsim {

class HandlerContext {
 public:
  HandlerContext(Environment& environment, sim::Thread& thread)
      : environment_(environment), thread_(thread) {}

  /// Starts a delivery. Random draws are keyed by the record and its delivery number, so a fault on
  /// one order does not change the latencies of other orders.
  void begin(const Record& record, std::uint32_t delivery) {
    payment_ = record.payment;
    delivery_key_ = sim::key_of(sim::hash_text(record.event_id), delivery);
    draws_ = {};
  }

  Environment& environment() const { return environment_; }
  sim::Thread& thread() const { return thread_; }
  sim::Process& process() const { return thread_.process(); }
  sim::HostId host() const { return process().host().id(); }
  PaymentId payment() const { return payment_; }

  /// `site` is an operation's index, or `operation_count` for draws of any other kind.
  std::uint64_t next_key(std::size_t site) {
    return sim::key_of(delivery_key_, site, draws_[site]++);
  }

  template <class Answer, class Serve>
  Task<sim::Reply<Answer>> call(sim::Connection& connection, Operation operation, Timeout timeout,
                                Serve serve) {
    const std::uint32_t ordinal = draws_[index(operation)];
    sim::CallOptions options{site_of(operation), next_key(index(operation)), timeout};
    options.site.ordinal = ordinal;
    environment_.usage.operations.set(index(operation));
    if (environment_.lines != nullptr) environment_.lines->note_call(host(), payment_, operation);
    if (is_watched(environment_, operation)) {
      options.site.subjects.push_back(static_cast<std::uint32_t>(payment_));
    }
    return thread_.await<sim::Reply<Answer>>(
        [&connection, options = std::move(options), serve = std::move(serve)](auto done) mutable {
          connection.call<Answer>(std::move(options), std::move(serve), done);
        });
  }

  void report(Operation operation, event::CallEnded::Found found, std::string_view detail) const {
    environment_.trace.emit(event::CallEnded{host(), payment_, operation, found}, detail);
  }
  Error fail(Operation operation, Error error, std::string_view detail) const {
    environment_.trace.emit(event::CallFailed{host(), payment_, operation, error.kind}, detail);
    return error;
  }

 private:
  Environment& environment_;
  sim::Thread& thread_;
  PaymentId payment_{};
  std::uint64_t delivery_key_ = 0;
  std::array<std::uint32_t, operation_count + 1> draws_{};
};

/// Returns the reply's error, whether it came from the network, an injected fault or the server.
template <class Answer>
std::optional<ErrorKind> error_of(const sim::Reply<Answer>& reply) {
  switch (reply.failure) {
    case sim::Failure::none:
      return reply.answer.error;
    case sim::Failure::timed_out:
      return ErrorKind::timeout;
    case sim::Failure::disconnected:
      return ErrorKind::connection_lost;
    case sim::Failure::refused:
      return ErrorKind::unavailable;
    default:
      return static_cast<ErrorKind>(reply.error);
  }
}

}  // namespace idemsim
