#include "models/kafka/poll_loop.hpp"

#include <algorithm>

namespace idemsim::kafka {
namespace {

// Keeps a handler that fails at once from looping without the clock moving.
constexpr Duration shortest_attempt = 1ms;

}  // namespace

PollLoop::PollLoop(Cluster& cluster, sim::Thread& thread, const Workload& workload,
                   Listener listener)
    : context_(cluster, thread.process(), [&thread] { thread.wake(); }),
      thread_(thread),
      settings_(cluster.settings().client),
      workload_(workload),
      listener_(std::move(listener)),
      policy_(settings_.kind == ClientKind::spring
                  ? spring_commit_policy(cluster.settings(), thread.now())
                  : java_commit_policy(cluster.settings(), thread.now())),
      consumer_(context_, thread, *policy_),
      dead_letters_(context_, Operation::dead_letter) {}

void PollLoop::stop() {
  context_.process.after({}, [this] {
    consumer_.wake_up();
    thread_.wake();
  });
}

Task<> PollLoop::run() {
  while (!consumer_.woken()) {
    if (auto due = policy_->before_poll(thread_.now()); !due.empty()) co_await commit(due);
    next_ = 0;
    co_await consumer_.poll(batch_);
    if (auto due = policy_->after_poll(batch_, thread_.now()); !due.empty()) co_await commit(due);

    while (next_ < batch_.size()) {
      const Next next = co_await attempt(batch_[next_]);
      if (next == Next::poll) break;
      if (next == Next::next_record) ++next_;
    }
    batch_.clear();
    next_ = 0;
  }

  if (auto due = policy_->on_stop(thread_.now()); !due.empty()) co_await commit(due);
  // Spring unsubscribes before it closes, which leaves close() nothing to auto-commit.
  if (settings_.kind == ClientKind::spring) {
    co_await consumer_.unsubscribe();
  } else {
    co_await consumer_.close();
  }
}

Record PollLoop::read(Position position) const {
  const LogEntry& entry = context_.cluster.log().at(position.partition, position.offset);
  Payment payment = workload_[entry.payment];
  if (entry.edition > 0) payment.event_id.append("-resend-").append(std::to_string(entry.edition));
  return {std::move(payment.order_id),
          std::move(payment.event_id),
          payment.amount,
          position.partition,
          position.offset,
          entry.payment};
}

Task<PollLoop::Next> PollLoop::attempt(Position position) {
  using As = event::Handled::As;
  // A fault on a call that the thread did not wait for may have frozen or killed the process.
  if (!context_.process.running()) co_await thread_.wait(thread_.now());

  const Time began = thread_.now();
  const Record record = read(position);
  Ledger& ledger = context_.cluster.environment().ledger;
  ++ledger[record.payment].attempts;
  context_.trace().emit(
      event::Delivered{context_.host(), record.payment, position.partition, position.offset});

  Outcome outcome = Error{Service::kafka, ErrorKind::malformed_record};
  if (!workload_.malformed(record.payment)) {
    if (settings_.processing_time > 0s) co_await thread_.sleep(settings_.processing_time);
    outcome = co_await listener_(record);
  }
  if (thread_.now() < began + shortest_attempt) {
    co_await thread_.sleep(began + shortest_attempt - thread_.now());
  }

  if (const auto* error = std::get_if<Error>(&outcome)) {
    co_return co_await handle_error(position, *error);
  }
  if (const auto* later = std::get_if<RetryLater>(&outcome)) {
    context_.trace().emit(event::Handled{context_.host(), record.payment, As::retry_later});
    postpone(position, later->after);
    co_return Next::same_record;
  }

  const bool parked = std::holds_alternative<Park>(outcome);
  if (parked) ledger.park(record.payment);
  context_.trace().emit(
      event::Handled{context_.host(), record.payment, parked ? As::parked : As::acknowledged});
  const Position next{position.partition, position.offset + 1};
  if (auto due = policy_->after_record(next, false, thread_.now()); !due.empty()) {
    const auto error = co_await commit(due);
    if (error) co_return co_await handle_error(position, *error);
  }
  co_return Next::next_record;
}

// Takes the partition's records out of the batch, and goes on with the others.
void PollLoop::postpone(Position position, Duration delay) {
  consumer_.seek(position);
  consumer_.pause(position.partition, thread_.now() + delay);
  const auto rest = std::ranges::subrange(batch_.begin() + std::ptrdiff_t(next_), batch_.end());
  batch_.erase(std::ranges::remove(rest, position.partition, &Position::partition).begin(),
               batch_.end());
}

Task<PollLoop::Next> PollLoop::handle_error(Position position, Error error) {
  const PaymentId payment = context_.cluster.log().at(position.partition, position.offset).payment;
  context_.trace().emit(event::AttemptFailed{context_.host(), payment, error});
  if (auto due = policy_->before_error_handling(thread_.now()); !due.empty()) co_await commit(due);
  const bool seeks = settings_.retry == Retry::seek || error.kind == ErrorKind::commit_failed;

  if (attempts_left(position, error)) {
    const Time until = thread_.now() + settings_.backoff;
    while (thread_.now() < until && !consumer_.woken()) co_await thread_.wait(until);
  } else {
    failures_.erase(position.partition);
    context_.trace().emit(event::Exhausted{context_.host(), payment, settings_.on_exhausted});
    if (settings_.on_exhausted == OnExhausted::stop) {
      // A loop that never seeks leaves its positions past the records that it abandons.
      if (seeks) seek_back();
      consumer_.wake_up();
      co_return Next::poll;
    }
    const bool recovered = co_await give_up(position);
    if (recovered && !seeks) co_return Next::next_record;
    if (recovered) ++next_;
  }

  if (!seeks && !consumer_.woken()) co_return Next::same_record;
  seek_back();
  co_return Next::poll;
}

bool PollLoop::attempts_left(Position position, Error error) {
  const bool spring = settings_.kind == ClientKind::spring;
  if (spring && error.kind == ErrorKind::malformed_record) return false;

  FailedRecord& failed = failures_[position.partition];
  // FailedRecordTracker starts again when the type of the exception changes.
  if (failed.offset != position.offset || (spring && failed.error != error)) failed.attempts = 0;
  failed = {position.offset, error, failed.attempts + 1};
  return !settings_.max_attempts || failed.attempts < *settings_.max_attempts;
}

// False if the dead letter could not be sent, in which case the record is delivered again.
Task<bool> PollLoop::give_up(Position position) {
  if (settings_.on_exhausted == OnExhausted::dead_letter) {
    const AddressedEntry letter{position.partition,
                                context_.cluster.log().at(position.partition, position.offset)};
    const auto send = [this, letter](auto done) { dead_letters_.send(letter, done); };
    const bool sent = co_await thread_.await<bool>(send);
    if (!sent) co_return false;
  }
  const Position next{position.partition, position.offset + 1};
  if (auto due = policy_->after_record(next, true, thread_.now()); !due.empty()) {
    co_await commit(due);
  }
  co_return true;
}

// Returns the error, if the policy lets the failure escape.
Task<std::optional<Error>> PollLoop::commit(Positions positions) {
  if (policy_->commits_asynchronously()) {
    consumer_.commit_async(positions);
    co_return std::nullopt;
  }
  const CommitError error = co_await consumer_.commit_sync(positions);
  if (error == CommitError::none || !policy_->commit_failed(positions, error))
    co_return std::nullopt;
  co_return Error{Service::kafka,
                  error == CommitError::timeout ? ErrorKind::timeout : ErrorKind::commit_failed};
}

// Each partition goes back to its first record that is still in hand.
void PollLoop::seek_back() {
  for (std::size_t record = batch_.size(); record > next_; --record) {
    const bool first =
        record - 1 == next_ || batch_[record - 2].partition != batch_[record - 1].partition;
    if (first) consumer_.seek(batch_[record - 1]);
  }
}

}  // namespace idemsim::kafka
