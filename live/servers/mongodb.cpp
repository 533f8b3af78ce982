// The real MongoDB, as a replica set of one member, so that it has transactions and retryable
// writes.
#include <set>

#include <fmt/format.h>
#include <mongoc/mongoc.h>
#include <nlohmann/json.hpp>

#include "live/servers/installation.hpp"
#include "live/servers/registry.hpp"
#include "live/wire/mongodb_messages.hpp"

namespace idemsim::live {
namespace {

std::filesystem::path mongodb_program() { return fetched_program("MongoDB", "mongod"); }

class Mongodb final : public DatabaseServer {
 public:
  Mongodb(const Workspace& space, const database::Settings& settings, const ServiceFile& service)
      : DatabaseServer("MongoDB", space), settings_(settings), replica_set_(service.replica_set) {}

  Placeholders addresses(std::uint16_t at) const override;
  Login admit(const Login& login) override { return login; }
  bool execute(const std::string& commands, const harness::Place& place) override;
  std::optional<std::uint32_t> count(const std::string& query,
                                     const harness::Place& place) override;
  std::optional<Counts> count_rows(const std::string& table) override;
  std::map<std::string, std::string> effects_that_count(const Placeholders& ids) override;
  bool add_the_table_of_parked_orders() override { return true; }
  void log_statements() override { run(Bson::from_json(R"({"profile": 0, "slowms": -1})")); }

 private:
  std::vector<LaunchOptions> launches() override;
  bool answers() override;
  /// The reply. An error of the client's own is put into the server's form.
  Bson run(const Bson& command, const std::string& database = mongodb_database);

  const database::Settings& settings_;
  std::string replica_set_;
  std::set<std::string> executed_;
  /// For a list that had to wait, how many of its commands have run.
  std::map<std::string, std::size_t> finished_;
  std::unique_ptr<mongoc_client_t, void (*)(mongoc_client_t*)> client_{nullptr,
                                                                       mongoc_client_destroy};
};

Placeholders Mongodb::addresses(std::uint16_t at) const {
  return {{"database_url",
           fmt::format(
               "mongodb://127.0.0.1:{}/{}?replicaSet={}{}", at, mongodb_database, replica_set_,
               settings_.timeout ? fmt::format("&socketTimeoutMS={}",
                                               *settings_.timeout / std::chrono::milliseconds(1))
                                 : "")},
          {"jdbc_url", ""},
          {"database_host", "127.0.0.1"},
          {"database_port", std::to_string(at)},
          {"database_name", mongodb_database},
          {"database_user", ""},
          {"database_password", ""}};
}

// A transaction outlives a crash of its client, and makes other writes to its documents fail until
// the server ends it, which by default is after a minute.
std::vector<LaunchOptions> Mongodb::launches() {
  client_.reset();
  const std::filesystem::path folder = own_folder();
  const auto lifetime = std::chrono::ceil<std::chrono::seconds>(
      settings_.idle_timeout.value_or(std::chrono::minutes(1)));
  return {{{mongodb_program(), "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port",
            std::to_string(port.number()), "--nounixsocket", "--replSet", replica_set_,
            "--networkMessageCompressors", "disabled", "--wiredTigerCacheSizeGB", "0.25",
            "--setParameter", "diagnosticDataCollectionEnabled=false", "--setParameter",
            fmt::format("transactionLifetimeLimitSeconds={}", lifetime.count())},
           workspace.log("mongodb"),
           folder}};
}

bool Mongodb::answers() {
  if (!port.is_listened_on()) return false;
  if (!client_) {
    mongoc_init();
    client_.reset(mongoc_client_new(
        fmt::format("mongodb://127.0.0.1:{}/?directConnection=true", port.number()).c_str()));
    run(Bson::from_json(R"({"replSetInitiate": {}})"), "admin");
  }
  return run(Bson::from_json(R"({"isMaster": 1})"), "admin").number_at("ismaster") != 0;
}

Bson Mongodb::run(const Bson& command, const std::string& database) {
  bson_t raw;
  bson_error_t error{};
  const bool succeeded = mongoc_client_command_simple(client_.get(), database.c_str(),
                                                      command.get(), nullptr, &raw, &error);
  Bson reply;
  bson_concat(reply.get(), &raw);
  bson_destroy(&raw);
  if (!succeeded && !reply.has("errmsg"))
    bson_append_utf8(reply.get(), "errmsg", -1, error.message, -1);
  return reply;
}

// A write waits for a transaction that has its document, and only the proxy, which runs on this
// same thread, can end that. So each command has a time limit.
bool Mongodb::execute(const std::string& commands, const harness::Place& place) {
  constexpr std::int64_t time_is_up = 50;
  constexpr std::int64_t duplicate_key = 11'000;
  const Bson all = Bson::from_json(fmt::format(R"({{"all": {}}})", commands),
                                   place.describe("this is not a MongoDB command in JSON: "));
  bool is_blocked = false;
  std::size_t place_in_the_list = 0;
  const Bson list = all.document_at("all");
  (list.has("0") ? list : all).for_each([&](const bson_iter_t& each) {
    if (is_blocked || place_in_the_list++ < finished_[commands]) return;
    const Bson command = Bson::inside(each);
    // A user stays in the database that the service's login names.
    const bool keeps_its_database = command.has("createUser") || command.text_at("$db") == "admin";
    const std::string database = keeps_its_database ? command.text_at("$db") : "";
    const Bson reply = run(command.without({"$db"}).add(R"({"maxTimeMS": 1000})"),
                           database.empty() ? mongodb_database : database);
    const std::int64_t code = reply.number_at("code") + reply.number_at("writeErrors.0.code");
    const std::string message = reply.text_at("errmsg") + reply.text_at("writeErrors.0.errmsg");
    is_blocked = code == time_is_up;
    if (!is_blocked) ++finished_[commands];
    const bool has_run_before = code == duplicate_key && executed_.contains(commands);
    if (!message.empty() && !is_blocked && !has_run_before)
      throw InputError(place.describe("the command failed: " + message));
  });
  if (is_blocked) return false;
  finished_.erase(commands);
  executed_.insert(commands);
  return true;
}

std::optional<std::uint32_t> Mongodb::count(const std::string& query, const harness::Place& place) {
  const nlohmann::ordered_json parts = nlohmann::ordered_json::parse(query);
  const Bson reply = run(Bson::from_json(
      fmt::format(
          R"({{"aggregate": {}, "cursor": {{}}, "pipeline": [{{"$match": {}}}, {{"$group": {{"_id": null, "n": {{"$sum": {}}}}}}}]}})",
          parts.at("collection").dump(), parts.at("filter").dump(),
          parts.contains("sum") ? parts.at("sum").dump() : "1"),
      place.describe("this filter is not in MongoDB's Extended JSON: ")));
  if (reply.has("errmsg"))
    throw InputError(place.describe("the count failed: " + reply.text_at("errmsg")));
  const std::int64_t sum = reply.number_at("cursor.firstBatch.0.n");
  if (sum < 0) throw InputError(place.describe("the sum must not be negative"));
  return static_cast<std::uint32_t>(sum);
}

std::optional<Mongodb::Counts> Mongodb::count_rows(const std::string& table) {
  const Bson reply = run(Bson::from_json(fmt::format(
      R"({{"aggregate": "{}", "pipeline": [{{"$sortByCount": "$payment_id"}}], "cursor": {{"batchSize": 100000}}}})",
      table)));
  Counts counts;
  reply.document_at("cursor.firstBatch").for_each([&counts](const bson_iter_t& each) {
    const Bson group = Bson::inside(each);
    if (!group.text_at("_id").empty())
      counts[group.text_at("_id")] = static_cast<std::uint32_t>(group.number_at("count"));
  });
  return counts;
}

std::string in_json(const std::string& text) {
  return harness::to_json(harness::flag_value(text, ""));
}

// If the field holds one of the ids, the JSON that stands for it in a filter.
std::optional<std::string> placeholder_for(const Bson& document, const char* key,
                                           const Placeholders& ids) {
  Bson field;
  field.add_from(document, key);
  for (const auto& [name, id] : ids) {
    if (std::to_string(document.number_at(key)) == id) return R"("{order_number}")";
    std::string placeholder = "\"{" + name + "}\"";
    if (document.text_at(key) == id) return placeholder;
    if (!name.ends_with("uuid") && !name.ends_with("object_id")) continue;
    std::string typed =
        fmt::format(R"({{"{}": {}}})", name.ends_with("uuid") ? "$uuid" : "$oid", placeholder);
    if (Bson::from_json(fmt::format("{{{}: {}}}", in_json(key), filled(typed, ids))).bytes() ==
        field.bytes())
      return typed;
  }
  return std::nullopt;
}

std::map<std::string, std::string> Mongodb::effects_that_count(const Placeholders& ids) {
  std::map<std::string, std::string> effects;
  const auto each_result = [this](const Bson& command, const auto& visit) {
    run(command).document_at("cursor.firstBatch").for_each([&visit](const bson_iter_t& each) {
      visit(Bson::inside(each));
    });
  };
  each_result(
      Bson::from_json(R"({"listCollections": 1, "nameOnly": true})"), [&](const Bson& collection) {
        const std::string name = collection.text_at("name");
        const std::string newest =
            fmt::format(R"({{"find": {}, "sort": {{"$natural": -1}}, "limit": 1}})", in_json(name));
        each_result(Bson::from_json(newest), [&](const Bson& document) {
          document.for_each([&](const bson_iter_t& field) {
            const char* key = bson_iter_key(&field);
            if (const auto value = placeholder_for(document, key, ids)) {
              effects.try_emplace(
                  name, fmt::format(R"("mongodb": {{"collection": {}, "filter": {{{}: {}}}}})",
                                    in_json(name), in_json(key), *value));
            }
          });
        });
      });
  return effects;
}

}  // namespace

ServerKind mongodb_kind() {
  return {.name = "MongoDB",
          .key = "database",
          .role = Service::database,
          .protocol = mongodb_protocol,
          .ports = {27017, 27018, 27019},
          .is_spoken_in = begins_a_mongodb_request,
          .timeout_in = [](const harness::Scenario& scenario) { return scenario.database.timeout; },
          .how_to_turn_tls_off = "Take tls=true out of its URL",
          .find_program = mongodb_program,
          .conda_package = "mongodb=8.0",
          .make_database = [](const Workspace& space, const database::Settings& settings,
                              const ServiceFile& service) -> std::unique_ptr<DatabaseServer> {
            return std::make_unique<Mongodb>(space, settings, service);
          }};
}

}  // namespace idemsim::live
