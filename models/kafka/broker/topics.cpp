#include "models/kafka/broker/topics.hpp"

#include <algorithm>

namespace idemsim::kafka {

Topics::Topics(Environment& environment, std::span<const TopicSettings> settings)
    : environment_(environment), settings_(settings) {
  logs_.reserve(settings.size());
  for (const TopicSettings& topic : settings) logs_.emplace_back(topic.partitions);
}

std::optional<TopicId> Topics::find(std::string_view name) const {
  const auto found = std::ranges::find(settings_, name, &TopicSettings::name);
  if (found == settings_.end()) return std::nullopt;
  return static_cast<TopicId>(found - settings_.begin());
}

Position Topics::append(const AddressedEntry& record, sim::HostId from) {
  LogEntry entry = record.entry;
  entry.appended = environment_.network.scheduler.now();
  const Position stored{record.partition,
                        logs_[index(record.topic)].append(record.partition, entry)};
  const bool is_open = entry.state == LogEntry::State::in_transaction;
  const TopicSettings& topic = (*this)[record.topic];
  environment_.ledger.note_arrival(entry.payment, entry.appended);
  if (record.topic == TopicId::first) {
    Meter& meter = environment_.meter;
    meter.peak_lag = std::max(meter.peak_lag, ++meter.lag);
    environment_.trace.emit(event::Appended{entry.payment, stored.partition, stored.offset});
  } else if (is_open || !topic.dead_letters_of) {
    environment_.trace.emit(
        event::Published{from, entry.payment, stored.partition, stored.offset, is_open},
        topic.name);
  }
  if (!is_open) count_as_committed(record.topic, stored, from);
  if (record.letter && dead_letters_[*record.letter].letter) {
    dead_letters_[*record.letter].letter.reset();
    environment_.ledger.replay_dead_letter(entry.payment);
  }
  return stored;
}

void Topics::recreate_the_first() {
  Log& first = logs_.front();
  environment_.meter.lag -= first.records();
  first = Log(first.partitions());
  environment_.trace.emit(event::TopicRecreated{});
}

void Topics::end_transaction(TopicId topic, Position record, bool committed, sim::HostId from) {
  logs_[index(topic)].end_transaction(
      record, committed ? LogEntry::State::committed : LogEntry::State::aborted);
  if (committed) count_as_committed(topic, record, from);
}

void Topics::count_as_committed(TopicId topic, Position record, sim::HostId from) {
  const TopicSettings& settings = (*this)[topic];
  const LogEntry& entry = log(topic).at(record.partition, record.offset);
  if (const auto source = settings.dead_letters_of) {
    const Partition partition{static_cast<int>(record.partition) % log(*source).partitions()};
    dead_letters_.push_back({.partition = partition,
                             .entry = {.payment = entry.payment,
                                       .resend_number = entry.resend_number,
                                       .contents = entry.contents},
                             .letter = dead_letters_.size(),
                             .topic = *source});
    environment_.ledger.add_dead_letter(entry.payment);
    environment_.trace.emit(event::DeadLettered{from, entry.payment}, settings.name);
  }
  if (settings.effect)
    environment_.ledger.count_effect(*settings.effect, entry.payment, from, Operation::publish);
}

void Topics::add_to(sim::StateDigest& digest, Duration retention) const {
  // They are fixed for a run.
  digest.leave_out(settings_);

  for (const Log& each : logs_) {
    for (int number = 0; number < each.partitions(); ++number) {
      const Partition partition{number};
      digest.add(each.end(partition));
      for (Offset offset{0}; offset < each.end(partition); offset = offset + 1) {
        const auto& [payment, resend_number, appended, attempt, hops, state, contents] =
            each.at(partition, offset);
        digest.add(payment, resend_number, attempt, hops, state,
                   environment_.payloads.hash_of(contents));
        digest.add_wait(appended + retention);
      }
    }
  }
  for (const AddressedEntry& dead : dead_letters_) digest.add(dead.letter);
}

}  // namespace idemsim::kafka
