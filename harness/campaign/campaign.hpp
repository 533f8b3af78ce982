// A campaign is the work of one command, cut into numbered work units. It decides which units this
// process runs (--shard), and saves finished units (--db) so that a later process can skip them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/journal.hpp"
#include "harness/campaign/store.hpp"

namespace idemsim::harness {

class Campaign {
 public:
  /// A campaign that saves nothing.
  explicit Campaign(Shard shard = {}) : shard_(shard) {}
  /// Begins the campaign in a store, or resumes it if the store has the same fingerprint. "{shard}"
  /// in the path stands for the shard's number.
  Campaign(Shard shard, const std::string& store_path, const CampaignPlan& plan,
           RunsInUnit runs_in);

  const Shard& shard() const { return shard_; }
  bool has_store() const { return store_.has_value(); }

  /// If this is set and the store cannot be written, it gets the error, and the campaign goes on
  /// without its store. Otherwise an InputError is thrown.
  std::function<void(const std::string&)> on_write_error;

  /// The JSON of a unit that an earlier process finished, or null. Any thread may call this.
  const std::string* recall(const std::string& key) const;
  /// Every such unit, in order of key.
  const Store::Units& earlier_units() const { return earlier_; }
  /// Units are saved in batches, so a kill loses at most the last half second of work.
  void record(const std::string& key, std::string json);

  /// For `idemsim merge`: takes in the units and shards of other stores. Returns every shard that
  /// is now known, including those that this campaign's store already had.
  std::vector<Shard> merge(Store::Units units, std::vector<Shard> shards);
  /// Saves the remaining units, and whether this shard got to the end of its work.
  void end_shard(bool finished);
  /// Saves the remaining units and the result, which `idemsim report` can then show.
  void save_result(StoredResult result);

 private:
  // determinism: the clock decides only when finished units are saved.
  using Clock = std::chrono::steady_clock;
  void save(std::vector<Shard> shards, std::optional<StoredResult> result = std::nullopt);

  Shard shard_;
  /// A merge is not a shard, so it adds no row of its own to the table `shards`.
  bool merging_ = false;
  std::optional<Store> store_;
  std::int64_t id_ = 0;
  RunsInUnit runs_in_ = nullptr;
  Store::Units earlier_;
  Store::Units unsaved_;
  Clock::time_point last_save_ = Clock::now();
};

/// A campaign as the journal that the driver takes, for one type of work unit.
template <class Unit>
class CampaignJournal final : public Journal<Unit> {
 public:
  using Encode = std::string (*)(const Unit&);
  using Decode = Unit (*)(const std::string&);

  CampaignJournal(Campaign& campaign, Encode encode, Decode decode)
      : campaign_(campaign), encode_(encode), decode_(decode) {}

  bool is_mine(std::uint64_t unit) const override { return campaign_.shard().owns(unit); }
  std::optional<Unit> recall(const std::string& key) const override {
    const std::string* json = campaign_.recall(key);
    if (json == nullptr) return std::nullopt;
    return decode_(*json);
  }
  void record(const std::string& key, const Unit& unit) override {
    if (campaign_.has_store()) campaign_.record(key, encode_(unit));
  }

 private:
  Campaign& campaign_;
  Encode encode_;
  Decode decode_;
};

/// What the stores of one campaign's shards hold between them.
struct ShardStores {
  CampaignPlan plan;
  Store::Units units;
  std::vector<Shard> shards;
};

/// Reads the latest campaign of each store. Throws an InputError unless they are all the same
/// campaign, from one build of this version of idemsim.
ShardStores read_shard_stores(const std::vector<std::string>& paths);

}  // namespace idemsim::harness
