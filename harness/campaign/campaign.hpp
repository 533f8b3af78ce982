// A campaign's journal: --db and --shard.
#pragma once

#include <chrono>
#include <optional>

#include "cli/output.hpp"
#include "harness/campaign/store.hpp"
#include "harness/journal.hpp"
#include "studies/trials/trial.hpp"

namespace idemsim::cli {

inline constexpr Flag db_flag{
    "db", "FILE",
    "Keep the results in this SQLite store, and take up what it holds of the same command. {shard} "
    "in the name stands for the shard's number"};
inline constexpr Flag shard_flag{
    "shard", "I/N",
    "Play only that share, from 1, for `idemsim merge`. auto takes it from Open MPI or Slurm"};

class Keeper final : public harness::Journal {
 public:
  Keeper(const Invocation& call, const reports::Json& plan, const std::string& fingerprint);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() = default;

  bool is_mine(std::uint64_t piece) const override;
  const std::string* recall(const std::string& key) const override;
  void record(const std::string& key, std::string json) override;

  /// Takes in what other stores hold.
  void adopt(reports::Store::Pieces pieces, const std::vector<reports::Shard>& shards);
  /// Saves what is left, and lets `recall` see all that was recorded.
  void settle(bool finished);
  void keep_result(const reports::Json& document);

  const reports::Shard& shard() const { return shard_; }

 private:
  using Clock = std::chrono::steady_clock;
  void save(const std::vector<reports::Shard>& shards = {});

  reports::Shard shard_;
  bool merging_ = false;
  std::optional<reports::Store> store_;
  std::int64_t campaign_ = 0;
  reports::Store::Pieces recalled_;
  reports::Store::Pieces saved_;
  reports::Store::Pieces unsaved_;
  Clock::time_point last_save_ = Clock::now();
};

/// Keeps a search's units in a campaign.
class SearchJournal final : public idemsim::Journal<harness::SearchUnit> {
 public:
  explicit SearchJournal(Keeper& keeper) : keeper_(keeper) {}

  bool is_mine(std::uint64_t number) const override { return keeper_.is_mine(number); }
  std::optional<harness::SearchUnit> recall(const std::string& key) const override {
    const std::string* text = keeper_.recall(key);
    return text == nullptr ? std::nullopt : std::optional(harness::decode_search_unit(*text));
  }
  void record(const std::string& key, const harness::SearchUnit& unit) override {
    keeper_.record(key, harness::encode(unit));
  }

 private:
  Keeper& keeper_;
};

/// Plays the study, or this shard of it. Null for a shard, which is reported here.
reports::Json conduct(const Invocation& call, const studies::Study& study,
                      const Delivery& delivery);

/// For `run` and `explain`: `document` has `text` and `json`, and gets the rest.
void deliver_story(const Invocation& call, const Delivery& delivery, const Subject& subject,
                   const harness::RunResult& result, reports::Json document);

}  // namespace idemsim::cli
