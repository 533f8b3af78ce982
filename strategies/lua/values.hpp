// How records, errors, outcomes, transactions and rows look to a Lua handler.
#pragma once

#include <span>

#include "strategies/lua/interpreter.hpp"

namespace idemsim::strategies::lua {

/// What `ack()`, `retry_later()`, `park()`, `no_ack()` and `fail_at()` make.
struct HandlerResult {
  enum class Kind : std::uint8_t { ack, retry_later, park, no_ack, fail_at };
  Kind kind{};
  Duration after{};
  std::size_t failed_at = 0;
  Error error;
};

/// Each function ending in `_at` returns null or false if the Lua value has another type.
void push_record(lua_State* thread, const Record& record);
void push_records(lua_State* thread, std::span<const Record> records);
bool record_at(lua_State* thread, int index, Record& record);

void push_error(lua_State* thread, Error error);
const Error* error_at(lua_State* thread, int index);

void push_handler_result(lua_State* thread, HandlerResult handler_result);
const HandlerResult* handler_result_at(lua_State* thread, int index);

/// `methods` finds a transaction's method by its name.
void push_transaction(lua_State* thread, Transaction* transaction, lua_CFunction methods);
/// Raises an error if the transaction was begun for another record.
Transaction* transaction_at(lua_State* thread, int index);

/// A row holds text, but a handler gets back the numbers and booleans that it wrote.
void push_row(lua_State* thread, const Row& row);
void read_row(lua_State* thread, int index, Row& row);
/// The same for the value or the headers of a record.
void read_payload(lua_State* thread, int index, Row& payload);

/// Works like `tostring`, but never includes a memory address.
void push_as_text(lua_State* thread, int index);
Duration duration_at(lua_State* thread, int index);

}  // namespace idemsim::strategies::lua
