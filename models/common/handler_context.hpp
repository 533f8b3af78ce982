// The state that the Redis, database and gateway clients of one listener thread share: which record
// is being handled, and the random keys of its calls.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "models/common/environment.hpp"
#include "models/common/workload.hpp"
#include "sim/connection.hpp"
#include "sim/thread.hpp"

namespace idemsim {

class HandlerContext {
 public:
  HandlerContext(Environment& environment, sim::Thread& thread)
      : environment_(environment), thread_(thread), number_(++environment.handler_threads) {}
  HandlerContext(const HandlerContext&) = delete;
  HandlerContext& operator=(const HandlerContext&) = delete;
  ~HandlerContext() { count_as_in_progress(0); }

  /// Starts a delivery. Random draws are keyed by the record and its delivery number, so a fault on
  /// one order does not change the latencies of other orders.
  void begin(const Record& record, std::uint32_t delivery) {
    payment_ = record.payment;
    delivery_key_ = sim::key_of(sim::hash_text(record.event_id), delivery);
    calls_ = {};
    other_draws_ = 0;
    failures_ = 0;
    history_ = 0;
    results_ = 0;
    line_ = 0;
    first_reading_.reset();
  }
  /// Ends a delivery or a run of a job. `outcome` tells the ways to end apart.
  void end(std::size_t outcome) {
    Behaviour* behaviour = environment_.behaviour;
    if (behaviour == nullptr) return;
    const std::uint64_t history = sim::key_of(history_, line_, outcome);
    behaviour->note_history(history);
    if (payment_ != no_payment) behaviour->last_ended = history;
    count_as_in_progress(0);
  }
  void at_line(int line) {
    line_ = line;
    if (SourceLines* lines = environment_.lines) lines->set(host(), payment_, line);
  }

  /// Starts a run of a background job, which is about no order until it turns to one.
  void begin_job(std::uint64_t key) {
    begin({.payment = no_payment}, 0);
    delivery_key_ = key;
  }
  void turn_to(PaymentId payment) {
    payment_ = payment;
    if (SourceLines* lines = environment_.lines) lines->set(host(), payment, lines->latest());
  }

  Environment& environment() const { return environment_; }
  sim::Thread& thread() const { return thread_; }
  sim::Process& process() const { return thread_.process(); }
  sim::HostId host() const { return process().host().id(); }
  PaymentId payment() const { return payment_; }

  /// A delivery that is part of a loop is carried along when a search jumps over that loop. If it
  /// has read the clock before, it must not see itself take as long as the jump.
  Time read_the_time() const {
    const Time now = thread_.now();
    if (!first_reading_) first_reading_ = now;
    const Environment::Jump& jump = environment_.last_jump;
    const bool was_carried_along =
        jump.loop_began <= *first_reading_ && *first_reading_ <= jump.from;
    return was_carried_along ? now - jump.length : now;
  }

  std::uint64_t next_key(Operation operation) {
    return sim::key_of(delivery_key_, key_number_of(operation), calls_[index(operation)]++);
  }
  /// For a draw that belongs to no call, such as a new id.
  std::uint64_t next_key() { return sim::key_of(delivery_key_, other_draws_key, other_draws_++); }

  template <class Answer, class Serve>
  Task<sim::Reply<Answer>> call(sim::Connection& connection, Operation operation, Timeout timeout,
                                Serve serve, bool on_a_held_connection = false) {
    const std::uint32_t ordinal = calls_[index(operation)];
    sim::CallOptions options{site_of(operation), next_key(operation), timeout};
    options.site.ordinal = ordinal;
    options.site.thread = number_;
    if (environment_.behaviour != nullptr) {
      options.site.history = sim::key_of(history_, line_);
      count_as_in_progress(payment_ == no_payment ? 0 : options.site.history);
    }
    options.site.on_a_held_connection = on_a_held_connection;
    environment_.usage.operations.set(index(operation));
    if (environment_.lines != nullptr) environment_.lines->note_call(host(), payment_, operation);
    if (is_watched(environment_, operation) && payment_ != no_payment) {
      options.site.subjects.push_back(static_cast<std::uint32_t>(payment_));
    }
    return thread_.await<sim::Reply<Answer>>(
        [&connection, options = std::move(options), serve = std::move(serve)](auto done) mutable {
          connection.call<Answer>(std::move(options), std::move(serve), done);
        });
  }

  /// For the call that is about to be made. It is null unless the trace has a listener.
  std::shared_ptr<CallData> new_call_data() const {
    if (!environment_.trace.has_a_listener()) return nullptr;
    return std::make_shared<CallData>(CallData{.thread = number_, .line = line_});
  }

  void report(Operation operation, event::CallEnded::Found found, std::string_view detail,
              const CallData* data = nullptr) {
    add_to_history(operation, index(found) + 1);
    environment_.trace.emit(event::CallEnded{host(), payment_, operation, found}, detail, 0,
                            data != nullptr ? data : new_call_data().get());
  }
  /// A call can fail without being sent, as when the pool has no connection. Failures are numbered
  /// so that a loop of them inside one delivery does not look like a repetition.
  Error fail(Operation operation, Error error, std::string_view detail,
             const CallData* data = nullptr) {
    // If the handler tells two errors apart, that shows in the line of its next call.
    add_to_history(operation, 0);
    environment_.activity().note_action(sim::key_of(host(), operation, ++failures_), thread_.now());
    environment_.trace.emit(event::CallFailed{host(), payment_, operation, error.kind}, detail, 0,
                            data != nullptr ? data : new_call_data().get());
    return error;
  }

 private:
  void add_to_history(Operation operation, std::size_t result) {
    // A loop or a large batch would otherwise give a new history with each further call.
    constexpr std::uint32_t longest_history = 32;
    if (environment_.behaviour == nullptr) return;
    const bool is_full = ++results_ > longest_history;
    const std::uint64_t history = sim::key_of(is_full ? 0 : history_, line_, operation, result);
    environment_.behaviour->note_history(history);
    history_ = history;
  }
  void count_as_in_progress(std::uint64_t history) {
    if (Behaviour* behaviour = environment_.behaviour)
      behaviour->in_progress += history - std::exchange(counted_history_, history);
  }

  /// Saved scenarios depend on these numbers for their latencies and ids, so they must not change.
  static constexpr std::size_t other_draws_key = 20;
  static constexpr std::size_t key_number_of(Operation operation) {
    return index(operation) < other_draws_key ? index(operation) : index(operation) + 1;
  }

  Environment& environment_;
  sim::Thread& thread_;
  std::uint32_t number_;
  PaymentId payment_{};
  std::uint64_t delivery_key_ = 0;
  std::array<std::uint32_t, operation_count> calls_{};
  std::uint32_t other_draws_ = 0;
  std::uint32_t failures_ = 0;
  /// When this delivery first read the clock.
  mutable std::optional<Time> first_reading_;
  int line_ = 0;
  /// These are for `Behaviour`.
  std::uint32_t results_ = 0;
  std::uint64_t history_ = 0;
  std::uint64_t counted_history_ = 0;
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
