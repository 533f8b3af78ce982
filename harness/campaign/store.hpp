// The results store, which is a SQLite file. docs/reference/store.md describes its schema. The
// store treats plans, work units and results as opaque JSON texts; reports/data/stored.hpp writes
// and reads them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_error.hpp"
#include "harness/campaign/fingerprint.hpp"
#include "harness/campaign/shard.hpp"

struct sqlite3;

namespace idemsim::harness {

struct CampaignPlan {
  /// The name of the command.
  std::string kind;
  std::string fingerprint;
  /// What `idemsim merge` needs, besides the work units, to make the result.
  std::string json;
  /// The build of idemsim that plays the work units. The first stores have only a version here.
  std::string build = program_build();
};

struct StoredCampaign {
  std::int64_t id = 0;
  CampaignPlan plan;
};

/// A row of the table `runs`, which is there for users' own queries.
struct StoredRun {
  std::string scenario;
  std::string strategy;
  std::string charge;
  std::string settings_json;
  std::uint64_t seed = 0;
  std::string verdict;
  std::string violations_json;
  std::string figures_json;
};

/// Lists the runs that a work unit's JSON describes.
using RunsInUnit = std::vector<StoredRun> (*)(const std::string& json);

struct StoredCounterexample {
  std::string violation;
  std::uint32_t faults = 0;
  /// The text of a scenario file.
  std::string scenario;
};

struct StoredResult {
  std::string json;
  std::vector<StoredCounterexample> counterexamples;
};

/// Any problem with the file or the disk is thrown as an InputError.
class Store {
 public:
  enum class Open : std::uint8_t { existing, or_create };
  /// The JSON of each finished work unit, by key.
  using Units = std::map<std::string, std::string>;

  struct Update {
    Units units;
    /// A shard that is stored as finished stays finished.
    std::vector<Shard> shards;
    std::optional<StoredResult> result;
  };

  Store(std::string path, Open how);

  /// The campaign with this id. Without an id, the one that was begun or resumed last.
  StoredCampaign campaign(std::optional<std::int64_t> id = std::nullopt);
  Units units(std::int64_t campaign);
  std::vector<Shard> shards(std::int64_t campaign);
  /// Empty until the campaign is complete.
  std::optional<std::string> result(std::int64_t campaign);

  /// Finds the campaign by its fingerprint, or adds it. Returns its id.
  std::int64_t begin(const CampaignPlan& plan);
  /// Writes the whole update in one transaction.
  void save(std::int64_t campaign, const Update& update, RunsInUnit runs_in);

 private:
  using Row = std::vector<std::string>;
  std::vector<Row> run(const char* sql, const std::vector<std::string>& arguments = {});
  template <class Work>
  void in_transaction(Work work);
  void create_schema();
  void add_units(const std::string& campaign, const Units& units, RunsInUnit runs_in);
  void add_result(const std::string& campaign, const StoredResult& result);
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace idemsim::harness
