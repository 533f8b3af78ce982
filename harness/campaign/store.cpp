#include "harness/campaign/store.hpp"

#include <array>
#include <filesystem>

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/input_error.hpp"

namespace idemsim::harness {
namespace {

// "idem", in ASCII.
constexpr std::string_view application_id = "1768187245";
constexpr int schema_version = 1;

constexpr std::array store_tables{
    "CREATE TABLE campaigns (id INTEGER PRIMARY KEY, kind TEXT NOT NULL,"
    " fingerprint TEXT NOT NULL UNIQUE, version TEXT NOT NULL, turn INTEGER NOT NULL,"
    " plan TEXT NOT NULL, result TEXT)",
    "CREATE TABLE shards (campaign INTEGER REFERENCES campaigns, number INTEGER, count INTEGER,"
    " finished INTEGER NOT NULL, PRIMARY KEY (campaign, count, number))",
    "CREATE TABLE pieces (campaign INTEGER REFERENCES campaigns, key TEXT, data TEXT NOT NULL,"
    " PRIMARY KEY (campaign, key))",
    "CREATE TABLE runs (campaign INTEGER REFERENCES campaigns, piece TEXT, scenario TEXT,"
    " strategy TEXT, charge TEXT, settings TEXT, seed INTEGER, verdict TEXT, violations TEXT,"
    " figures TEXT)",
    "CREATE TABLE counterexamples (campaign INTEGER REFERENCES campaigns, violation TEXT,"
    " faults INTEGER, scenario TEXT, PRIMARY KEY (campaign, violation))"};

}  // namespace

Store::Store(std::string path, Open how)
    : path_(std::move(path)), database_(nullptr, sqlite3_close) {
  std::error_code unknown;
  if (how == Open::existing && !std::filesystem::exists(path_, unknown))
    refuse("there is no such file");
  sqlite3* handle = nullptr;
  // The file is opened for writing even to read it, because SQLite may have to roll back the
  // transaction of a killed process. The "./" makes a name such as :memory: an ordinary file.
  const int code = sqlite3_open_v2(
      (std::filesystem::path(".") / path_).c_str(), &handle,
      SQLITE_OPEN_READWRITE | (how == Open::or_create ? SQLITE_OPEN_CREATE : 0), nullptr);
  database_.reset(handle);
  if (code != SQLITE_OK) refuse(sqlite3_errstr(code));
  sqlite3_busy_timeout(handle, 60'000);

  const auto is_empty = [this] { return run("SELECT 1 FROM sqlite_schema").empty(); };
  if (how == Open::or_create && is_empty()) {
    in_transaction([&] {
      if (is_empty()) create_schema();
    });
  }
  if (is_empty()) return;
  if (run("PRAGMA application_id")[0][0] != application_id)
    refuse(
        "this database is not a results store, so idemsim has not changed it; choose another file");
  if (std::stoi(run("PRAGMA user_version")[0][0]) > schema_version)
    refuse(
        fmt::format("this store needs a newer idemsim; this one reads version {}", schema_version));
}

void Store::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", path_, cause));
}

std::vector<Store::Row> Store::run(const char* sql, const std::vector<std::string>& arguments) {
  sqlite3_stmt* statement = nullptr;
  int code = sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  for (int place = 0; place < std::ssize(arguments) && code == SQLITE_OK; ++place) {
    const std::string& text = arguments[static_cast<std::size_t>(place)];
    code = sqlite3_bind_text64(statement, place + 1, text.data(), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  std::vector<Row> rows;
  while ((code == SQLITE_OK || code == SQLITE_ROW) &&
         (code = sqlite3_step(statement)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.emplace_back(text == nullptr ? "null" : text);
    }
  }
  if (code != SQLITE_DONE) refuse(sqlite3_errmsg(database_.get()));
  return rows;
}

template <class Work>
void Store::in_transaction(Work work) {
  run("BEGIN IMMEDIATE");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Store::create_schema() {
  run(fmt::format("PRAGMA application_id = {}", application_id).c_str());
  run(fmt::format("PRAGMA user_version = {}", schema_version).c_str());
  for (const char* table : store_tables) run(table);
}

StoredCampaign Store::campaign(std::optional<std::int64_t> id) {
  if (run("SELECT 1 FROM sqlite_schema").empty()) refuse("this store holds no campaign");
  const auto rows =
      run("SELECT id, version, kind, fingerprint, plan FROM campaigns"
          " WHERE id = ?1 OR ?1 = '' ORDER BY turn DESC LIMIT 1",
          {id ? std::to_string(*id) : ""});
  if (rows.empty())
    refuse(id ? fmt::format("this store holds no campaign {}", *id)
              : "this store holds no campaign");
  const Row& row = rows[0];
  return {.id = std::stoll(row[0]),
          .plan = {.kind = row[2], .fingerprint = row[3], .json = row[4], .build = row[1]}};
}

Store::Units Store::units(std::int64_t campaign) {
  Units all;
  for (Row& row :
       run("SELECT key, data FROM pieces WHERE campaign = ?", {std::to_string(campaign)}))
    all.emplace(std::move(row[0]), std::move(row[1]));
  return all;
}

std::vector<Shard> Store::shards(std::int64_t campaign) {
  std::vector<Shard> all;
  for (const Row& row :
       run("SELECT number, count, finished FROM shards WHERE campaign = ? ORDER BY count, number",
           {std::to_string(campaign)})) {
    all.push_back({static_cast<std::uint32_t>(std::stoul(row[0])),
                   static_cast<std::uint32_t>(std::stoul(row[1])), row[2] == "1"});
  }
  return all;
}

std::optional<std::string> Store::result(std::int64_t campaign) {
  const auto rows = run("SELECT result FROM campaigns WHERE id = ? AND result IS NOT NULL",
                        {std::to_string(campaign)});
  if (rows.empty()) return std::nullopt;
  return rows[0][0];
}

std::int64_t Store::begin(const CampaignPlan& plan) {
  return std::stoll(
      run("INSERT INTO campaigns (kind, fingerprint, version, plan, turn)"
          " VALUES (?, ?, ?, ?, (SELECT coalesce(max(turn), 0) + 1 FROM campaigns))"
          " ON CONFLICT (fingerprint) DO UPDATE SET turn = excluded.turn RETURNING id",
          {plan.kind, plan.fingerprint, plan.build, plan.json})[0][0]);
}

void Store::add_units(const std::string& campaign, const Units& units, RunsInUnit runs_in) {
  for (const auto& [key, json] : units) {
    const bool is_new =
        !run("INSERT OR IGNORE INTO pieces VALUES (?, ?, ?) RETURNING 1", {campaign, key, json})
             .empty();
    if (!is_new) continue;
    for (const StoredRun& each : runs_in(json)) {
      run("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {campaign, key, each.scenario, each.strategy, each.charge, each.settings_json,
           std::to_string(each.seed), each.verdict, each.violations_json, each.figures_json});
    }
  }
}

void Store::add_result(const std::string& campaign, const StoredResult& result) {
  run("UPDATE campaigns SET result = ? WHERE id = ?", {result.json, campaign});
  for (const StoredCounterexample& found : result.counterexamples) {
    run("INSERT OR REPLACE INTO counterexamples VALUES (?, ?, ?, ?)",
        {campaign, found.violation, std::to_string(found.faults), found.scenario});
  }
}

void Store::save(std::int64_t campaign, const Update& update, RunsInUnit runs_in) {
  const std::string id = std::to_string(campaign);
  in_transaction([&] {
    add_units(id, update.units, runs_in);
    for (const auto& [number, count, finished] : update.shards) {
      run("INSERT INTO shards VALUES (?, ?, ?, ?) ON CONFLICT (campaign, count, number)"
          " DO UPDATE SET finished = max(finished, excluded.finished)",
          {id, std::to_string(number), std::to_string(count), finished ? "1" : "0"});
    }
    if (update.result) add_result(id, *update.result);
  });
}

}  // namespace idemsim::harness
