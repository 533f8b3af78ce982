#include "harness/engine/judge/simulated_facts.hpp"

#include <algorithm>

namespace idemsim::harness {
namespace {

void mark_records(const kafka::Subscription& subscription, Ending ending,
                  std::vector<RecordState>& states) {
  const kafka::Log& log = subscription.log();
  for (int number = 0; number < log.partitions(); ++number) {
    const Partition partition{number};
    const Offset committed = subscription.group().committed(partition).value_or(Offset{0});
    for (Offset offset{0}; offset < log.end(partition); offset = offset + 1) {
      if (log.is_hidden(partition, offset, subscription.settings().consumer.isolation)) continue;
      RecordState& known = states[index(log.at(partition, offset).payment)];
      known = std::max(known, state_of_a_record(offset < committed, ending));
    }
  }
}

std::vector<RecordState> records_in(const World& world, const EndOfRun& end) {
  std::vector<RecordState> states(world.scenario.workload.size());
  // An election can cut off a record that has arrived, so that it is in no log.
  for (std::size_t order = 0; order < states.size(); ++order) {
    if (world.ledger.accounts()[order].arrived != sim::never)
      states[order] = state_of_a_record(/*is_committed=*/true, end.ending);
  }
  for (const auto& subscription : world.kafka.subscriptions())
    mark_records(*subscription, end.ending, states);
  for (const PaymentId order : end.in_progress) states[index(order)] = RecordState::still_to_come;
  for (const Outbox& outbox : world.outboxes) {
    for (const Outbox::Entry& entry : outbox.pending)
      states[index(entry.payment)] = RecordState::still_to_come;
  }
  return states;
}

}  // namespace

Facts facts_in(const World& world, const EndOfRun& end) {
  Facts facts{world.scenario, world.ledger.accounts(), records_in(world, end)};
  const auto effects = world.ledger.effects();
  for (std::uint32_t number = 0; number < effects.size(); ++number) {
    const ExpectedEffect& effect = effects[number];
    for (std::uint32_t place = 0; place < facts.records.size(); ++place) {
      const PaymentId order{place};
      const std::uint32_t count = world.ledger.count_of(EffectId{number}, order);
      if (effect.is_too_many(count)) facts.wrong_effects[order].repeated.push_back(effect.name);
      if (effect.is_too_few(count) && facts.records[place] == RecordState::passed_by_the_group)
        facts.wrong_effects[order].missing.push_back(effect.name);
    }
  }
  return facts;
}

}  // namespace idemsim::harness
