// Reads a service file, and refuses every mistake that can be seen without starting the service.
#include <algorithm>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/format/json/input_file.hpp"
#include "harness/format/json/readers.hpp"
#include "live/service/service_file.hpp"

namespace idemsim::live {
namespace {

using harness::spellings;
using harness::Value;
using harness::Words;

constexpr int newest_service_format = 1;
constexpr std::size_t most_effects = 32;

constexpr auto address_placeholders =
    spellings("consumer", "port", "bootstrap_servers", "redis_host", "redis_port", "database_url",
              "jdbc_url", "database_host", "database_port", "database_name", "database_user",
              "database_password", "http_url", "smtp_port");

void check_placeholders(const Value& value, Words known) {
  for (const std::string& name : placeholders_in(value.text)) {
    if (std::ranges::count(known, name) == 0)
      value.refuse(harness::unknown("placeholder", name, known));
  }
  for (const Value& item : value.items) check_placeholders(item, known);
}

Value with_placeholders(const Value& value, Words known) {
  check_placeholders(value, known);
  return value;
}

bool names_the_order(const Value& value) {
  return std::ranges::any_of(placeholders_in(value.text),
                             [](const std::string& name) { return name != "amount"; }) ||
         std::ranges::any_of(value.items, names_the_order);
}

// A number or a boolean counts as its text, as in "env": {"POOL_SIZE": 4}.
std::string word_of(const Value& value, Words placeholders) {
  const bool is_plain = value.kind == Value::Kind::number || value.kind == Value::Kind::boolean;
  std::string word =
      is_plain ? value.text : harness::read_text(with_placeholders(value, placeholders));
  if (word.find('\0') != word.npos) value.refuse("this text cannot hold a NUL character");
  return word;
}

std::vector<std::string> read_command(const Value& value, Words placeholders) {
  if (value.kind != Value::Kind::array || value.items.empty()) {
    value.refuse(
        R"(expected a list of the program and its arguments, such as ["java", "-jar", "app.jar"])");
  }
  std::vector<std::string> words;
  words.reserve(value.items.size());
  for (const Value& item : value.items) words.push_back(word_of(item, placeholders));
  if (words.front().empty()) value.refuse("the program's name is empty");
  return words;
}

std::string read_topic(const Value& value) {
  const std::string name = harness::read_name(value);
  const auto is_legal = boost::is_from_range('a', 'z') || boost::is_from_range('A', 'Z') ||
                        boost::is_from_range('0', '9') || boost::is_any_of("._-");
  if (name.size() > 249 || !boost::all(name, is_legal))
    value.refuse("a topic's name has at most 249 letters, digits, dots, hyphens and underscores");
  return name;
}

Route read_route(const std::string& text, const Value& place) {
  std::vector<std::string> words;
  boost::split(words, boost::trim_copy(text), boost::is_space(), boost::token_compress_on);
  std::string host;
  if (words.size() == 2 &&
      (boost::istarts_with(words[1], "http://") || boost::istarts_with(words[1], "https://"))) {
    const std::size_t start = words[1].find("//") + 2;
    const std::size_t path = words[1].find('/', start);
    host = words[1].substr(start, path - start);
    words[1] = path == std::string::npos ? "/" : words[1].substr(path);
    // A client leaves the usual port out of its Host header.
    if (host.ends_with(":443") || host.ends_with(":80")) host.erase(host.rfind(':'));
  }
  if (words.size() != 2 || !boost::all(words[0], boost::is_alpha()) || !words[1].starts_with('/'))
    place.refuse(R"(expected a method and a path or a URL, such as "POST /v1/payments/*")");
  Placeholders wildcards;
  for (const std::string& name : placeholders_in(words[1])) wildcards[name] = "*";
  return {boost::to_upper_copy(words[0]), filled(words[1], wildcards), host};
}

// `holder` has either "sql" or "mongodb". The text of the latter is for messages.
Value read_query(const Value& holder, const ServiceFile& service) {
  const bool is_mongodb = service.database == "MongoDB";
  if (const Value* other = holder.find(is_mongodb ? "sql" : "mongodb"))
    other->refuse(is_mongodb
                      ? R"(MongoDB has no SQL. Give "mongodb": {"collection": ..., "filter": ...})"
                      : R"(this needs "database": "mongodb")");
  Value query = harness::required(holder, is_mongodb ? "mongodb" : "sql");
  if (is_mongodb) {
    harness::require_keys(query, spellings("collection", "filter", "sum"));
    harness::read_name(harness::required(query, "collection"));
    harness::require_object(
        with_placeholders(harness::required(query, "filter"), order_placeholders));
    query.text = harness::to_json(query);
  } else {
    word_of(query, order_placeholders);
  }
  if (!names_the_order(query)) {
    query.refuse(is_mongodb ? R"(this filter must name the order, as in {"orderId": "{order_id}"})"
                            : "this SQL must name the order, as in WHERE order_id = '{order_id}'");
  }
  return query;
}

void read_http_effect(const Value& value, Effect& effect) {
  effect.route = read_route(harness::read_text(effect.source), effect.source);
  if (const Value* provider = value.find("like")) {
    harness::read_choice(*provider, "provider", spellings("stripe"));
    effect.is_like_stripe = true;
    effect.idempotency_header = "Idempotency-Key";
  }
  if (const Value* header = value.find("idempotency_header"))
    effect.idempotency_header = harness::read_name(*header);
  if (const Value* status = value.find("status"))
    effect.status = static_cast<unsigned>(harness::read_integer(*status, 200, 299));
  if (const Value* reply = value.find("reply"))
    effect.reply = with_placeholders(*reply, order_placeholders);
  if (const Value* reply = value.find("error_reply"))
    effect.error_reply = with_placeholders(*reply, order_placeholders);
  if (const Value* reply = value.find("declined_reply"))
    effect.declined_reply = with_placeholders(*reply, order_placeholders);
}

Effect read_effect(const Value& value, const ServiceFile& service) {
  constexpr auto kinds = spellings("http", "sql", "mongodb", "topic", "smtp");
  constexpr std::array kinds_of_effect{Effect::Kind::http, Effect::Kind::query, Effect::Kind::query,
                                       Effect::Kind::topic, Effect::Kind::mail};
  harness::require_keys(value, spellings("http", "sql", "mongodb", "topic", "smtp", "for", "times",
                                         "idempotency_header", "status", "reply", "like",
                                         "error_reply", "declined_reply"));
  const auto is_given = [&value](std::string_view key) { return value.find(key) != nullptr; };
  if (std::ranges::count_if(kinds, is_given) != 1)
    value.refuse(R"(an effect needs exactly one of "http", "sql", "mongodb", "topic" and "smtp")");
  const auto kind = std::ranges::find_if(kinds, is_given);
  Effect effect{.name = value.key,
                .kind = kinds_of_effect.at(kind - kinds.begin()),
                .source = *value.find(*kind)};
  if (const Value* times = value.find("times")) {
    effect.times = static_cast<Effect::Times>(harness::read_choice(
        *times, "value", spellings("exactly-once", "at-least-once", "at-most-once")));
  }
  if (const Value* event = value.find("for")) {
    effect.event = harness::read_name(*event);
    if (!service.events.contains(effect.event))
      event->refuse(R"(no event under "events" has this name)");
    if (effect.is_the_charge()) event->refuse("the charge is for the order itself");
  }
  if (effect.kind == Effect::Kind::http) {
    read_http_effect(value, effect);
    return effect;
  }
  for (const std::string_view key : spellings("idempotency_header", "status", "reply", "like",
                                              "error_reply", "declined_reply")) {
    if (is_given(key)) value.find(key)->refuse("only an HTTP effect can have this");
  }
  if (effect.kind == Effect::Kind::mail) {
    if (!harness::read_bool(effect.source)) effect.source.refuse("this can only be true");
    effect.source.text = effect.event.empty() ? "a mail" : "a mail after the " + effect.event;
  }
  if (effect.kind == Effect::Kind::query) effect.source = read_query(value, service);
  if (effect.kind == Effect::Kind::topic) {
    const bool is_a_list = effect.source.kind == Value::Kind::array;
    for (const Value& topic : is_a_list ? effect.source.items : std::vector{effect.source})
      effect.topics.push_back(read_topic(topic));
    if (effect.topics.empty()) effect.source.refuse("this list needs at least one topic");
    effect.source.text = fmt::to_string(fmt::join(effect.topics, " or "));
  }
  return effect;
}

void read_effects(const Value& value, ServiceFile& service) {
  harness::require_object(value);
  if (value.items.size() > most_effects)
    value.refuse(fmt::format("there are more than the limit of {} effects", most_effects));
  const std::string dead_letters =
      service.dead_letter_topic.empty() ? service.topic + "-dlt" : service.dead_letter_topic;
  std::set<std::string> sources;
  for (const Value& member : value.items) {
    Effect effect = read_effect(member, service);
    if (std::ranges::count(effect.topics, service.topic) +
            std::ranges::count(effect.topics, dead_letters) >
        0)
      effect.source.refuse("an effect cannot be the topic of the orders or of the dead letters");
    for (const auto& [name, event] : service.events) {
      if (std::ranges::count(effect.topics, event.topic) > 0)
        effect.source.refuse("an effect cannot be the topic of an event");
    }
    const bool is_http = effect.kind == Effect::Kind::http;
    if (!sources
             .insert(is_http ? effect.route.method + effect.route.host + effect.route.path
                             : effect.source.text)
             .second)
      effect.source.refuse("an earlier effect counts the same thing");
    (effect.is_the_charge() ? service.effects.front() : service.effects.emplace_back()) =
        std::move(effect);
  }
}

ServiceFile::Record read_record(const Value& value) {
  harness::require_keys(value, spellings("key", "headers", "value", "value_from"));
  ServiceFile::Record record;
  if (const Value* key = value.find("key"))
    record.key = with_placeholders(*key, order_placeholders);
  if (const Value* given = value.find("value"))
    record.value = with_placeholders(*given, order_placeholders);
  if (const Value* command = value.find("value_from")) {
    if (record.value) command->refuse(R"(give either "value" or "value_from", and not both)");
    record.value_from = read_command(*command, order_placeholders);
  }
  if (const Value* headers = value.find("headers")) {
    harness::require_object(*headers);
    record.headers = with_placeholders(*headers, order_placeholders).items;
  }
  if (record.key && record.value && !names_the_order(value))
    value.refuse("the record must name the order somewhere, as with {order_id} or {order_uuid}");
  return record;
}

void read_events(const Value& value, ServiceFile& service) {
  constexpr std::size_t most_events = 8;
  harness::require_object(value);
  if (value.items.size() > most_events)
    value.refuse(fmt::format("there are more than the limit of {} events", most_events));
  for (const Value& member : value.items) {
    if (member.key.empty() || member.key == "payment" ||
        member.key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
      member.refuse(
          R"(an event's name has small letters, digits, hyphens and underscores, and is not "payment")");
    harness::require_keys(member, spellings("topic", "record"));
    const Value* topic = member.find("topic");
    const Value& record = harness::required(member, "record");
    const ServiceFile::Event& event = service.events[member.key] = {
        topic != nullptr ? read_topic(*topic) : service.topic, read_record(record)};
    if (!event.record.value && event.record.value_from.empty())
      record.refuse(R"(an event's record needs "value" or "value_from")");
  }
}

void read_invariants(const Value& value, ServiceFile& service) {
  harness::require_object(value);
  if (value.items.size() > most_effects)
    value.refuse(fmt::format("there are more than the limit of {} invariants", most_effects));
  for (const Value& member : value.items) {
    if (service.database == "MongoDB")
      member.refuse("an invariant is written in SQL, which MongoDB lacks");
    harness::require_keys(member, spellings("sql"));
    Value& query = service.invariants.emplace_back(harness::required(member, "sql"));
    if (!placeholders_in(harness::read_name(query)).empty())
      query.refuse("an invariant is about the whole database, and so has no placeholder");
    query.key = member.key;
    query.text = fmt::format("SELECT CASE WHEN ({}\n) THEN 0 ELSE 1 END",
                             boost::trim_right_copy_if(query.text, boost::is_any_of("; \r\n")));
  }
}

Value read_named_file(Value name, const std::filesystem::path& folder) {
  const std::string path = folder / harness::read_name(name);
  try {
    name.text = harness::read_file(path);
  } catch (const InputError& error) {
    name.refuse(error.what());
  }
  if (name.text.starts_with("\xEF\xBB\xBF")) name.text.erase(0, 3);
  if (name.text.find('\0') != name.text.npos) name.refuse(path + " must be saved as UTF-8");
  return name;
}

ServiceFile::Setup read_setup(const Value& value, const ServiceFile& service) {
  const std::filesystem::path& folder = service.folder;
  harness::require_keys(value, spellings("sql", "command", "after_start", "each_order"));
  ServiceFile::Setup setup;
  if (const Value* sql = value.find("sql")) setup.sql = read_named_file(*sql, folder);
  if (const Value* sql = value.find("after_start"))
    setup.after_start = read_named_file(*sql, folder);
  if (const Value* command = value.find("command"))
    setup.command = read_command(*command, address_placeholders);
  if (const Value* sql = value.find("each_order")) {
    if (service.database != "MongoDB") harness::read_text(*sql);
    setup.each_order = with_placeholders(*sql, order_placeholders);
  }
  return setup;
}

void read_environment(const Value& value, ServiceFile& service) {
  harness::require_object(value);
  for (const Value& member : value.items) {
    if (member.key.empty() ||
        member.key.find_first_of(std::string_view("=\0", 2)) != std::string::npos)
      member.refuse("this is not the name of an environment variable");
    service.env[member.key] = word_of(member, address_placeholders);
  }
}

void read_isolation(const Value& root, ServiceFile& service) {
  if (const Value* is_private = root.find("private_network"))
    service.private_network = harness::read_bool(*is_private);
  if (const Value* names = root.find("inherit_env")) {
    for (const Value& name : harness::read_list(*names))
      service.inherit_env.push_back(read_variable_name(name));
  }
  if (const Value* addresses = root.find("addresses")) {
    constexpr auto servers = spellings("kafka", "redis", "database", "http", "smtp");
    harness::require_object(*addresses);
    for (const Value& address : addresses->items) {
      if (address.key.empty() || address.key.find_first_of(" /\n") != std::string::npos)
        address.refuse(R"(expected a host and a port, such as "db.internal:7001")");
      Value& kept = service.addresses.emplace_back(address);
      kept.text = servers.at(harness::read_choice(address, "server", servers));
      for (const char* loopback : {"127.0.0.1:", "[::1]:", "0.0.0.0:"}) {
        if (kept.key.starts_with(loopback)) boost::replace_first(kept.key, loopback, "localhost:");
      }
    }
  }
  if (const Value* addresses = root.find("ignore_unreachable")) {
    for (const Value& address : harness::read_list(*addresses))
      service.ignore_unreachable.push_back(harness::read_name(address));
  }
}

}  // namespace

std::string read_database(const Value& value) {
  const std::size_t choice = harness::read_choice(
      value, "database", spellings("postgresql", "mysql", "mariadb", "mongodb"));
  return std::string(spellings("PostgreSQL", "MySQL", "MariaDB", "MongoDB").at(choice));
}

std::string read_variable_name(const Value& value) {
  std::string name = harness::read_name(value);
  if (name.find('=') != name.npos)
    value.refuse("give only the variable's name; its value comes from idemsim's own environment");
  return name;
}

ServiceFile parse_service_file(std::string_view text, const std::string& path) {
  const Value root = harness::parse_json(text, path);
  harness::require_object(root);
  const Value* format = root.find("format");
  if (format != nullptr && harness::read_count(*format) > newest_service_format) {
    format->refuse(fmt::format("this file needs a newer idemsim; this one reads format {}",
                               newest_service_format));
  }
  if (const Value* workload = root.find("workload"))
    workload->refuse("this is a scenario file, and not a service file");
  harness::require_keys(
      root, spellings("$schema", "format", "command", "env", "topic", "group", "dead_letter_topic",
                      "record", "setup", "effects", "stubs", "parked", "private_network",
                      "inherit_env", "ignore_unreachable", "start_timeout", "database", "addresses",
                      "files", "replica_set", "events", "invariants", "topics"));

  ServiceFile service =
      service_by_contract(read_command(harness::required(root, "command"), address_placeholders));
  service.path = path;
  service.folder = std::filesystem::absolute(path).parent_path();
  service.contents = harness::to_json(root);
  service.topic = read_topic(harness::required(root, "topic"));
  if (const Value* group = root.find("group")) service.group = harness::read_name(*group);
  if (const Value* topic = root.find("dead_letter_topic")) {
    service.dead_letter_topic = read_topic(*topic);
    if (service.dead_letter_topic == service.topic)
      topic->refuse("the dead-letter topic cannot be the topic of the orders");
  }
  if (const Value* topics = root.find("topics")) {
    for (const Value& topic : harness::read_list(*topics))
      service.topics.push_back(read_topic(topic));
  }
  if (const Value* database = root.find("database")) service.database = read_database(*database);
  if (const Value* name = root.find("replica_set")) service.replica_set = harness::read_name(*name);
  if (const Value* env = root.find("env")) read_environment(*env, service);
  if (const Value* files = root.find("files")) {
    harness::require_object(*files);
    for (const Value& file : files->items) {
      if (!std::filesystem::path(file.key).has_filename())
        file.refuse("this key must be the path of a file");
      service.files.push_back(read_named_file(file, service.folder));
    }
  }
  if (const Value* record = root.find("record")) service.record = read_record(*record);
  if (const Value* setup = root.find("setup")) service.setup = read_setup(*setup, service);
  if (const Value* events = root.find("events")) read_events(*events, service);
  if (const Value* effects = root.find("effects")) read_effects(*effects, service);
  if (const Value* invariants = root.find("invariants")) read_invariants(*invariants, service);
  if (const Value* stubs = root.find("stubs")) {
    harness::require_object(*stubs);
    for (const Value& stub : stubs->items) {
      service.stubs.push_back(
          {read_route(stub.key, stub), with_placeholders(stub, order_placeholders)});
    }
  }
  if (const Value* parked = root.find("parked")) {
    harness::require_keys(*parked, spellings("sql", "mongodb"));
    service.parked = read_query(*parked, service);
  }
  if (const Value* timeout = root.find("start_timeout"))
    service.start_timeout = harness::read_duration(*timeout, std::chrono::seconds(1));
  read_isolation(root, service);
  return service;
}

ServiceFile read_service_file(const std::string& path) {
  return parse_service_file(harness::read_file(path, harness::limits::config_bytes), path);
}

}  // namespace idemsim::live
