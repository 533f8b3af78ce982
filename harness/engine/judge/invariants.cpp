#include "harness/engine/judge/invariants.hpp"

#include <utility>

#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

class StoresOfAWorld final
    : public FinalState {  // NOLINT(*-virtual-class-destructor): it is final.
 public:
  StoresOfAWorld(World& world, std::vector<bool>* lines)
      : world_(world), rows_(world.database.committed_rows()), lines_(lines) {}

  std::optional<std::string> redis_get(const std::string& key) override {
    note_read("");
    const auto held = world_.redis.keyspace.peek(key, world_.now());
    return held ? std::optional(held->first) : std::nullopt;
  }
  std::optional<Row> select(const std::string& table, const std::string& key) override {
    note_read(table);
    return rows_.read({table, key});
  }
  std::vector<std::string> scan(const std::string& table, const Row& where) override {
    note_read(table);
    std::vector<std::string> keys;
    for (const auto& [key, row] : rows_.read_all(table)) {
      if (database::matches(row, where)) keys.push_back(key);
    }
    return keys;
  }
  std::int64_t find_charges(const Record& record) override {
    return world_.ledger[world_.scenario.workload.payment_of(record.payment)].charges;
  }
  std::vector<bool>* lines_reached() override { return lines_; }

  /// What has been read since the last call of this function.
  CallData take_the_reads() { return std::exchange(reads_, {}); }

 private:
  void note_read(const std::string& table) {
    if (world_.trace.has_a_listener()) reads_.tables_read.insert(table);
  }

  CallData reads_;
  World& world_;
  database::Storage& rows_;
  std::vector<bool>* lines_;
};

std::vector<Record> valid_records(const World& world) {
  std::vector<Record> records;
  for (std::uint32_t number = 0; number < world.scenario.workload.size(); ++number) {
    const PaymentId payment{number};
    if (world.ledger.accounts()[number].arrived == sim::never || !world.scenario.is_valid(payment))
      continue;
    world.environment.payloads.fill_in(
        records.emplace_back(world.scenario.workload.record_of(payment)));
  }
  return records;
}

}  // namespace

std::vector<std::string> check_invariants(World& world) {
  std::vector<std::string> broken;
  for (std::uint32_t number = 0; number < world.pipeline.applications.size(); ++number) {
    const strategies::Program& program = *world.pipeline.applications[number].program;
    if (!program.has_invariants) continue;
    const std::vector<Record> records = valid_records(world);
    // A run records the lines of only the first application.
    StoresOfAWorld stores(world, number == 0 ? world.environment.lines_reached : nullptr);
    HandlerSet handlers;
    program.start(handlers);
    for (const HandlerSet::Invariant& invariant : handlers.invariants) {
      const bool holds = invariant.holds(stores, records);
      const CallData reads = stores.take_the_reads();
      if (holds) continue;
      world.trace.emit(event::InvariantBroken{number, invariant.line}, invariant.name, 0, &reads);
      broken.push_back(invariant.name);
    }
  }
  return broken;
}

}  // namespace idemsim::harness
