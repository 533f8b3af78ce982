// The results store, a SQLite file. docs/store.md has its schema. Each write is one transaction.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reports/data/json_parts.hpp"

struct sqlite3;

namespace idemsim::reports {

struct Shard {
  /// From 1.
  std::uint32_t number = 1;
  std::uint32_t count = 1;
  bool finished = false;
};

/// A fault of the file or the disk is an InputError.
class Store {
 public:
  enum class Open : std::uint8_t { existing, or_create };
  /// The JSON of each finished piece of work, by key.
  using Pieces = std::map<std::string, std::string>;

  struct Campaign {
    std::int64_t id = 0;
    std::string fingerprint;
    std::string version;
    Json plan;
  };

  Store(std::string path, Open how);

  /// The one with this id, or else the one that was begun or resumed last.
  Campaign campaign(std::optional<std::int64_t> id = std::nullopt);
  Pieces pieces(std::int64_t campaign);
  std::vector<Shard> shards(std::int64_t campaign);
  /// Null unless the campaign is complete.
  Json result(std::int64_t campaign);

  /// Finds the campaign by its fingerprint, or adds it. Returns its id.
  std::int64_t begin(const Campaign& campaign);
  /// A finished shard stays finished. `result` may be null.
  void save(std::int64_t campaign, const Pieces& pieces, const std::vector<Shard>& shards,
            const Json& result);

 private:
  using Row = std::vector<std::string>;
  std::vector<Row> run(const char* sql, const std::vector<std::string>& arguments = {});
  template <class Work>
  void in_transaction(Work work);
  void create_schema();
  void add_runs(const std::string& campaign, const std::string& key, const Json& piece);
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace idemsim::reports
