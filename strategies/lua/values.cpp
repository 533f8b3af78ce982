// Converts records, errors, transactions, rows and durations between C++ and Lua.
#include "strategies/lua/values.hpp"

#include <algorithm>
#include <array>

#include "idemsim/handler.hpp"
#include "strategies/catalogue/payload.hpp"
#include "strategies/lua/ordering.hpp"

namespace idemsim::strategies::lua {
namespace {

using namespace std::string_view_literals;

constexpr std::array record_texts{&Record::order_id,   &Record::event_id, &Record::key,
                                  &Record::payment_id, &Record::topic,    &Record::type};
// The fields of `record_texts`, followed by the numbers and by the tables.
constexpr std::array record_fields{"order_id"sv, "event_id"sv, "key"sv,    "payment_id"sv,
                                   "topic"sv,    "type"sv,     "amount"sv, "partition"sv,
                                   "offset"sv,   "attempt"sv,  "value"sv,  "headers"sv};
constexpr std::array record_tables{&Record::value, &Record::headers};

// A record as Lua holds it. Its texts follow it in the same block, so that a Lua string is made
// only for a field that the handler reads.
struct StoredRecord {
  Cents amount;
  Partition partition;
  Offset offset;
  PaymentId payment;
  std::uint32_t attempt;
  std::array<std::size_t, record_texts.size() + 1> starts;

  std::string_view text(std::size_t place) const {
    return {reinterpret_cast<const char*>(this + 1) + starts.at(place),
            starts.at(place + 1) - starts.at(place)};
  }
};

struct OpenTransaction {
  Transaction* transaction;
  std::uint64_t delivery;
};

template <class Value>
Value* push_object(lua_State* thread, const Value& value, const char* type, lua_CFunction fields,
                   std::size_t further_bytes = 0, int user_values = 0) {
  auto* object =
      static_cast<Value*>(lua_newuserdatauv(thread, sizeof(Value) + further_bytes, user_values));
  *object = value;
  if (luaL_newmetatable(thread, type) != 0 && fields != nullptr) {
    lua_pushcfunction(thread, fields);
    lua_setfield(thread, -2, "__index");
  }
  lua_setmetatable(thread, -2);
  return object;
}

template <class Value>
const Value* object_at(lua_State* thread, int index, const char* type) {
  return static_cast<const Value*>(luaL_testudata(thread, index, type));
}

void turn_to(Services& io, PaymentId payment) { io.turn_to({.payment = payment}); }

// In a batch, the calls that follow a look at a record are taken to be about that record.
int record_field(lua_State* thread) {
  const StoredRecord& record = *object_at<StoredRecord>(thread, 1, "record");
  const std::array numbers{static_cast<lua_Integer>(record.amount),
                           static_cast<lua_Integer>(record.partition),
                           static_cast<lua_Integer>(record.offset), lua_Integer{record.attempt}};
  const std::string_view name = text_at(thread, 2);
  const auto place =
      static_cast<std::size_t>(std::ranges::find(record_fields, name) - record_fields.begin());
  if (place == record_fields.size())
    return raise_unknown_name(thread, "field of a record", name, record_fields);
  if (const Delivery& delivery = delivery_of(thread); delivery.records > 0 && !is_a_replay(thread))
    turn_to(*delivery.io, record.payment);
  if (name == "attempt") ++Interpreter::of(thread).varying_reads;
  const std::size_t first_table = record_texts.size() + numbers.size();
  if (place < record_texts.size()) {
    push_text(thread, record.text(place));
  } else if (place < first_table) {
    lua_pushinteger(thread, numbers.at(place - record_texts.size()));
  } else if (lua_getiuservalue(thread, 1, static_cast<int>(place - first_table) + 1) !=
             LUA_TTABLE) {
    lua_newtable(thread);
  }
  return 1;
}

// Reads a field of a service's error. What a handler raises with error("text") stays a string.
int error_field(lua_State* thread) {
  static constexpr std::array names{"service"sv, "kind"sv};
  const Error error = *error_at(thread, 1);
  const ScenarioSyntax& syntax = Interpreter::of(thread).syntax;
  const std::string_view name = text_at(thread, 2);
  if (name != names[0] && name != names[1])
    return raise_unknown_name(thread, "field of an error", name, names);
  push_text(thread, name == names[0] ? syntax.services[static_cast<std::size_t>(error.service)]
                                     : syntax.error_kinds[static_cast<std::size_t>(error.kind)]);
  return 1;
}

int concatenate(lua_State* thread) {
  push_as_text(thread, 1);
  push_as_text(thread, 2);
  lua_concat(thread, 2);
  return 1;
}

// A row stores only text. As in a spreadsheet, a string that looks like a number or a boolean is
// stored with a leading quote, so that it is read back as a string.
constexpr char text_mark = '\'';

void push_field(lua_State* thread, const std::string& stored) {
  if (stored.starts_with(text_mark)) return push_text(thread, std::string_view(stored).substr(1));
  if (stored == "true" || stored == "false")
    return lua_pushboolean(thread, static_cast<int>(stored == "true"));
  if (stored.find('\0') != std::string::npos || lua_stringtonumber(thread, stored.c_str()) == 0)
    push_text(thread, stored);
}

// Replaces the value on top of the stack with the text that a row holds for it.
void store_field(lua_State* thread, const char* name) {
  // A time in a row matters only once the row is committed, and no retry is skipped after that.
  turn_into_a_number(thread);
  const int type = lua_type(thread, -1);
  if (type == LUA_TSTRING) {
    const std::string_view text = text_at(thread, -1);
    if (text.starts_with(text_mark) || text == "true" || text == "false" ||
        lua_isnumber(thread, -1) != 0) {
      lua_pushlstring(thread, &text_mark, 1);
      lua_insert(thread, -2);
      lua_concat(thread, 2);
    }
    return;
  }
  if (type != LUA_TBOOLEAN && type != LUA_TNUMBER) {
    luaL_error(thread, "the field %s must be a string, a number or a boolean", name);
  }
  push_as_text(thread, -1);
  lua_remove(thread, -2);
}

void push_payload(lua_State* thread, const Row& payload) {
  lua_createtable(thread, 0, static_cast<int>(payload.fields().size()));
  for (const auto& [name, field] : payload.fields()) {
    push_text(thread, name);
    const std::optional<std::string_view> text = string_in_field(field);
    text ? push_text(thread, *text) : push_field(thread, field);
    lua_rawset(thread, -3);
  }
}

}  // namespace

void push_record(lua_State* thread, const Record& record) {
  StoredRecord stored{.amount = record.amount,
                      .partition = record.partition,
                      .offset = record.offset,
                      .payment = record.payment,
                      .attempt = record.attempt,
                      .starts = {}};
  for (std::size_t place = 0; place < record_texts.size(); ++place)
    stored.starts.at(place + 1) = stored.starts.at(place) + (record.*record_texts.at(place)).size();
  auto* texts = reinterpret_cast<char*>(push_object(thread, stored, "record", record_field,
                                                    stored.starts.back(), record_tables.size()) +
                                        1);
  for (const auto text : record_texts) texts = std::ranges::copy(record.*text, texts).out;
  for (std::size_t place = 0; place < record_tables.size(); ++place) {
    const Row& fields = record.*record_tables.at(place);
    if (fields.fields().empty()) continue;
    push_payload(thread, fields);
    lua_setiuservalue(thread, -2, static_cast<int>(place) + 1);
  }
}

void push_records(lua_State* thread, std::span<const Record> records) {
  lua_createtable(thread, static_cast<int>(records.size()), 0);
  lua_Integer place = 0;
  for (const Record& record : records) {
    push_record(thread, record);
    lua_rawseti(thread, -2, ++place);
  }
}

bool record_at(lua_State* thread, int index, Record& record) {
  const auto* stored = object_at<StoredRecord>(thread, index, "record");
  if (stored == nullptr) return false;
  record.amount = stored->amount;
  record.partition = stored->partition;
  record.offset = stored->offset;
  record.payment = stored->payment;
  record.attempt = stored->attempt;
  for (std::size_t place = 0; place < record_texts.size(); ++place)
    record.*record_texts.at(place) = stored->text(place);
  return true;
}

void push_error(lua_State* thread, Error error) {
  push_object(thread, error, "error", error_field);
  lua_getmetatable(thread, -1);
  lua_pushcfunction(thread, concatenate);
  lua_setfield(thread, -2, "__concat");
  lua_pop(thread, 1);
}

const Error* error_at(lua_State* thread, int index) {
  return object_at<Error>(thread, index, "error");
}

void push_handler_result(lua_State* thread, HandlerResult handler_result) {
  push_object(thread, handler_result, "outcome", nullptr);
}

const HandlerResult* handler_result_at(lua_State* thread, int index) {
  return object_at<HandlerResult>(thread, index, "outcome");
}

void push_transaction(lua_State* thread, Transaction* transaction, lua_CFunction methods) {
  push_object(thread, OpenTransaction{transaction, delivery_of(thread).number}, "transaction",
              methods);
}

Transaction* transaction_at(lua_State* thread, int index) {
  const auto* open = object_at<OpenTransaction>(thread, index, "transaction");
  if (open == nullptr) return nullptr;
  if (open->delivery != delivery_of(thread).number)
    luaL_error(
        thread,
        "this transaction belongs to another call of handle; call db.begin() for each record");
  return open->transaction;
}

void push_row(lua_State* thread, const Row& row) {
  lua_createtable(thread, 0, static_cast<int>(row.fields().size()));
  for (const auto& [name, stored] : row.fields()) {
    push_text(thread, name);
    push_field(thread, stored);
    lua_rawset(thread, -3);
  }
}

void read_row(lua_State* thread, int index, Row& row) {
  luaL_checktype(thread, index, LUA_TTABLE);
  push_sorted_keys(thread, index);
  std::size_t bytes = 0;
  for (lua_Integer place = 1; lua_rawgeti(thread, -1, place) != LUA_TNIL; ++place) {
    if (lua_type(thread, -1) != LUA_TSTRING)
      luaL_error(thread, R"(a row's fields need names, as in {status = "DONE"})");
    const std::string_view name = text_at(thread, -1);
    lua_pushvalue(thread, -1);
    lua_rawget(thread, index);
    store_field(thread, lua_tostring(thread, -2));
    const std::string_view stored = text_at(thread, -1);
    bytes += name.size() + stored.size();
    if (bytes > limits::sent_bytes) {
      luaL_error(thread, "a row is larger than the limit of %d bytes",
                 static_cast<int>(limits::sent_bytes));
    }
    row.set(std::string(name), std::string(stored));
    lua_pop(thread, 2);
  }
  lua_pop(thread, 2);
}

void read_payload(lua_State* thread, int index, Row& payload) {
  read_row(thread, index, payload);
  for (const auto& [name, stored] : payload.fields()) {
    if (stored.starts_with(text_mark))
      payload.set(name, field_for_string(std::string_view(stored).substr(1)));
  }
}

void push_as_text(lua_State* thread, int index) {
  if (const Error* error = error_at(thread, index)) {
    const ScenarioSyntax& syntax = Interpreter::of(thread).syntax;
    push_text(thread, syntax.services[static_cast<std::size_t>(error->service)]);
    push_text(thread, ": ");
    push_text(thread, syntax.error_kinds[static_cast<std::size_t>(error->kind)]);
    lua_concat(thread, 3);
  } else if (is_a_probed_time(thread, index)) {
    luaL_error(thread, "a text that holds the time differs in each attempt");
  } else if (lua_type(thread, index) >= LUA_TTABLE) {
    lua_pushstring(thread, luaL_typename(thread, index));
  } else {
    luaL_tolstring(thread, index, nullptr);
  }
}

Duration duration_at(lua_State* thread, int index) {
  const auto duration = lua_type(thread, index) == LUA_TSTRING
                            ? Interpreter::of(thread).syntax.duration(text_at(thread, index))
                            : std::nullopt;
  if (duration) return *duration;
  if (lua_isnone(thread, index)) lua_settop(thread, index);
  push_as_text(thread, index);
  luaL_error(thread,
             R"(expected a duration with a unit, such as "200ms", "5m" or "24h", but found %s)",
             lua_tostring(thread, -1));
  return {};
}

}  // namespace idemsim::strategies::lua
