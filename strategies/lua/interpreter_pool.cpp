#include "strategies/lua/interpreter_pool.hpp"

#include <utility>

#include "strategies/lua/calls.hpp"
#include "strategies/lua/library.hpp"

namespace idemsim::strategies::lua {

std::shared_ptr<Interpreter> InterpreterPool::borrow() {
  return {take_or_create().release(),
          [this](Interpreter* used) { give_back(std::unique_ptr<Interpreter>(used)); }};
}

std::unique_ptr<Interpreter> InterpreterPool::take_or_create() {
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    std::unique_ptr<Interpreter> interpreter = std::move(idle_.back());
    idle_.pop_back();
    return interpreter;
  }
  auto interpreter = std::make_unique<Interpreter>(syntax_, source_lines_);
  // The set-up creates no garbage, so collecting during it would only waste time.
  lua_gc(interpreter->state(), LUA_GCSTOP);
  open_library(interpreter->state(), features_);
  open_calls(interpreter->state());
  make_globals_strict(interpreter->state());
  lua_gc(interpreter->state(), LUA_GCRESTART);
  // After a full collection, the next one is due only when the memory has doubled.
  lua_gc(interpreter->state(), LUA_GCCOLLECT);
  interpreter->save();
  return interpreter;
}

void InterpreterPool::give_back(std::unique_ptr<Interpreter> interpreter) {
  if (!interpreter->restore()) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(interpreter));
}

}  // namespace idemsim::strategies::lua
