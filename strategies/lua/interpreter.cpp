// Runs Lua coroutines, and enforces the limits through Lua's allocator and debug hook.
#include "strategies/lua/interpreter.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <new>

#include "strategies/lua/values.hpp"

namespace idemsim::strategies::lua {
namespace {

constexpr int hook_interval = 1000;
// Lua's own header of a string, and a little more.
constexpr std::size_t string_overhead = 32;

std::string out_of_memory() {
  return "the handler uses more memory than the limit of " +
         std::to_string(limits::memory_bytes >> 20U) + " MiB";
}

}  // namespace

Interpreter::Interpreter(const ScenarioSyntax& words, std::span<const int> source_lines)
    : syntax(words), source_lines_(source_lines), state_(lua_newstate(allocate, this)) {
  if (state_ == nullptr) throw std::bad_alloc();
}

void Interpreter::save() {
  heap_.save();
  saved_bytes_ = bytes_;
  saved_longest_string_ = longest_string_;
}

bool Interpreter::restore() {
  if (!heap_.can_restore() || long_string_ || out_of_memory_) return false;
  heap_.restore();
  bytes_ = saved_bytes_;
  longest_string_ = saved_longest_string_;
  deliveries = 0;
  varying_reads = 0;
  lines_reached_ = nullptr;
  running_ = nullptr;
  return true;
}

Interpreter& Interpreter::of(lua_State* thread) {
  void* self = nullptr;
  lua_getallocf(thread, &self);
  return *static_cast<Interpreter*>(self);
}

// Exceeding the memory limit does not fail the allocation. It makes the hook run at the next
// instruction, where the line is known and garbage can be collected first. An allocation fails only
// at three times the limit.
void* Interpreter::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  Interpreter& interpreter = *static_cast<Interpreter*>(self);
  // For a new block, Lua passes the kind of object in place of a size.
  const std::size_t held = block == nullptr ? 0 : old_size;
  if (size == 0) {
    interpreter.bytes_ -= held;
    return interpreter.heap_.reallocate(block, held, 0);
  }
  if (block == nullptr && old_size == LUA_TSTRING)
    interpreter.longest_string_ = std::max(interpreter.longest_string_, size);
  if (size > held && interpreter.running_ != nullptr) {
    if (size > 3 * limits::memory_bytes ||
        interpreter.bytes_ + size - held > 3 * limits::memory_bytes) {
      interpreter.out_of_memory_ = true;
      return nullptr;
    }
    interpreter.note_growth(block == nullptr && old_size == LUA_TSTRING ? size : 0);
  }
  void* moved = interpreter.heap_.reallocate(block, held, size);
  if (moved != nullptr) interpreter.bytes_ += size - held;
  return moved;
}

void Interpreter::set_hook(lua_State* thread, int interval) const {
  const int events = LUA_MASKCOUNT | LUA_MASKRET | (lines_reached_ != nullptr ? LUA_MASKLINE : 0);
  lua_sethook(thread, enforce_limits, events, interval);
}

void Interpreter::note_growth(std::size_t string_size) {
  // Only long strings count as work. Lua interns short ones, so whether they are allocated depends
  // on when garbage was last collected.
  if (string_size > 128)
    delivery_of(running_).instructions_left -= static_cast<std::int64_t>(string_size / 16);
  long_string_ = long_string_ || string_size > limits::string_bytes + string_overhead;
  if (long_string_ || bytes_ > limits::memory_bytes) set_hook(running_, 1);
}

void Interpreter::enforce_limits(lua_State* thread, lua_Debug* event) {
  Interpreter& interpreter = of(thread);
  if (event->event == LUA_HOOKLINE) {
    std::vector<bool>& reached = *interpreter.lines_reached_;
    const auto line = static_cast<std::size_t>(event->currentline);
    if (line >= reached.size()) reached.resize(line + 1);
    reached[line] = true;
    return;
  }
  if (interpreter.long_string_) {
    luaL_error(thread, "a string is longer than the limit of %d KiB",
               static_cast<int>(limits::string_bytes >> 10U));
  }
  if (event->event == LUA_HOOKRET) {
    lua_getinfo(thread, "l", event);
    if (event->currentline > 0)
      delivery_of(thread).return_line = interpreter.source_line(event->currentline);
    return;
  }
  if (interpreter.bytes_ > limits::memory_bytes) {
    lua_gc(thread, LUA_GCCOLLECT);
    count_instructions(thread, static_cast<double>(limits::instructions) / 20);
    if (interpreter.bytes_ > limits::memory_bytes) {
      push_text(thread, out_of_memory());
      lua_error(thread);
    }
  }
  // Passing on `...` counts as one instruction however long the list is, so its length is limited.
  if (lua_getlocal(thread, event, -limits::arguments - 1) != nullptr)
    luaL_error(thread, "a call has more than the limit of %d arguments", limits::arguments);
  // Comparing two strings or converting one to a number is also a single instruction, so every
  // instruction is weighted by the longest string so far.
  const std::size_t weight = 1 + interpreter.longest_string_ / 256;
  count_instructions(thread, lua_gethookcount(thread) * static_cast<double>(weight));
  interpreter.set_hook(thread, hook_interval);
}

lua_State* Interpreter::new_thread(Delivery& delivery) {
  lua_State* thread = lua_newthread(state_);
  lua_rawsetp(state_, LUA_REGISTRYINDEX, thread);
  *static_cast<Delivery**>(lua_getextraspace(thread)) = &delivery;
  set_hook(thread, hook_interval);
  return thread;
}

void Interpreter::release(lua_State* thread) {
  lua_pushnil(state_);
  lua_rawsetp(state_, LUA_REGISTRYINDEX, thread);
}

int Interpreter::resume(lua_State* thread, int arguments) {
  int results = 0;
  running_ = thread;
  const int status = lua_resume(thread, nullptr, arguments, &results);
  running_ = nullptr;
  if (status == LUA_OK || status == LUA_YIELD || is_catchable(thread)) return status;
  if (out_of_memory_) throw HandlerBug(current_line(thread), out_of_memory());
  throw bug_from_error(thread);
}

Delivery& delivery_of(lua_State* thread) {
  return **static_cast<Delivery**>(lua_getextraspace(thread));
}

int current_line(lua_State* thread) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(thread, level, &frame) != 0; ++level) {
    lua_getinfo(thread, "l", &frame);
    if (frame.currentline > 0) return Interpreter::of(thread).source_line(frame.currentline);
  }
  return 0;
}

void count_instructions(lua_State* thread, double instructions) {
  std::int64_t& left = delivery_of(thread).instructions_left;
  if (instructions <= static_cast<double>(left)) {
    left -= static_cast<std::int64_t>(instructions);
    return;
  }
  lua_pushfstring(thread,
                  "the handler has used up its %d million instructions; is there an endless loop?",
                  static_cast<int>(limits::instructions / 1'000'000));
  lua_error(thread);
}

bool is_catchable(lua_State* thread) {
  return delivery_of(thread).thrown || error_at(thread, -1) != nullptr;
}

HandlerBug bug_from_error(lua_State* thread) {
  std::string_view cause = lua_isstring(thread, -1) != 0 ? text_at(thread, -1) : "an error";
  // The main state, which only compiles, has no frame and no delivery.
  int line = current_line(thread);
  if (line > 0 && delivery_of(thread).bug_line > 0) line = delivery_of(thread).bug_line;
  const std::string prefix = std::string(chunk_name + 1) + ":";
  if (cause.starts_with(prefix)) {
    const char* end = std::to_address(cause.end());
    const auto [stop, error] = std::from_chars(cause.data() + prefix.size(), end, line);
    if (error == std::errc()) line = Interpreter::of(thread).source_line(line);
    if (error == std::errc() && end - stop > 2) cause = {stop + 2, end};
  }
  return {line, std::string(cause)};
}

std::string_view text_at(lua_State* thread, int index) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(thread, index, &size);
  return {text, size};
}

void push_text(lua_State* thread, std::string_view text) {
  lua_pushlstring(thread, text.data(), text.size());
}

int raise_unknown_name(lua_State* thread, const char* what, std::string_view given,
                       ScenarioSyntax::Words choices) {
  push_text(thread, Interpreter::of(thread).syntax.unknown(what, given, choices));
  return lua_error(thread);
}

}  // namespace idemsim::strategies::lua
