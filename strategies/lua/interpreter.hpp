// The Lua interpreter of one simulated consumer process, and the limits on its time and memory.
//
// Lua raises errors with longjmp. So no function that Lua calls may hold an object with a
// destructor while it calls back into Lua.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lua.hpp>

#include "idemsim/handler_set.hpp"
#include "strategies/lua/clock_probe.hpp"
#include "strategies/lua/handler.hpp"
#include "strategies/lua/heap.hpp"

namespace idemsim::strategies::lua {

namespace limits {
/// The limit for one record. Work inside library functions and calls to services count towards it.
inline constexpr std::int64_t instructions = 10'000'000;
inline constexpr std::size_t memory_bytes = std::size_t{32} << 20U;
inline constexpr std::size_t string_bytes = std::size_t{16} << 10U;
/// The limit for a key, a value or a row that is sent to a service.
inline constexpr std::size_t sent_bytes = 1024;
inline constexpr int arguments = 250;
/// The limit for each kind of declaration, such as jobs.
inline constexpr int declarations = 32;
inline constexpr int payload_values = 100;
inline constexpr int seed_rows = 200;
}  // namespace limits

/// What a suspended handler is waiting for.
struct Request {
  enum class Kind : std::uint8_t {
    get,
    set,
    set_nx,
    del,
    del_if,
    expire,
    incr,
    select,
    insert,
    insert_if_absent,
    update,
    add,
    delete_row,
    scan,
    select_for_update,
    select_on_the_replica,
    scan_on_the_replica,
    commit,
    rollback,
    begin,
    charge,
    find_charges,
    refund,
    effect,
    produce,
    produce_without_waiting,
    sleep,
  };

  Kind kind{};
  /// The name of a table, an effect or a topic.
  std::string name;
  std::string key;
  /// A Redis value, or the field to add to.
  std::string value;
  std::int64_t amount = 0;
  Row row;
  Row where;
  /// A TTL, or the length of a sleep.
  std::optional<Duration> duration;
  std::optional<Duration> lock_timeout;
  std::optional<Duration> idle_timeout;
  Transaction* transaction = nullptr;
  Record record;
  Contents contents;
};

/// One call of a listener, a job or an invariant, or the run of the file's top level.
struct Delivery {
  /// Null while the file is only being checked, and for an invariant.
  Services* io = nullptr;
  /// Zero for the top level and for an invariant.
  std::uint64_t number = 0;
  /// What an invariant reads.
  FinalState* final_state = nullptr;
  /// While the file is being checked: where its top level puts what it declares.
  HandlerSet* declared = nullptr;
  /// The size of a batch. It is zero for any other call.
  std::size_t records = 0;
  /// Set while a search looks for retries to skip.
  ClockProbe* probe = nullptr;
  std::int64_t instructions_left = limits::instructions;
  Request request;
  /// Whether the current error was raised by the handler's own call of `error`, and so is not a
  /// bug.
  bool thrown = false;
  /// The lines where a function last returned, and where ack, retry_later or park was last called.
  int return_line = 0;
  int outcome_line = 0;
  /// The line of a bug that happened inside pcall.
  int bug_line = 0;
};

class Interpreter {
 public:
  /// `source_lines` is that of the OneTokenPerLine whose text it runs. It is empty for an
  /// interpreter that compiles the source as it was written.
  explicit Interpreter(const ScenarioSyntax& words, std::span<const int> source_lines = {});
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() { lua_close(state_); }

  static Interpreter& of(lua_State* thread);

  lua_State* state() const { return state_; }
  /// Remembers the present state, in which no coroutine may exist.
  void save();
  /// Returns to the saved state. Returns false, and does nothing, if the handler has used too much
  /// memory for that.
  bool restore();

  /// Turns a line that Lua reports into the line of the user's file.
  int source_line(int line) const {
    return line > 0 && line < std::ssize(source_lines_) ? source_lines_[line] : line;
  }
  /// From now on, each line of the compiled text that runs is marked in `lines`, unless that is
  /// null.
  void record_lines_in(std::vector<bool>* lines) { lines_reached_ = lines; }
  /// Creates a Lua coroutine for `delivery`, which lives until it is released.
  lua_State* new_thread(Delivery& delivery);
  void release(lua_State* thread);
  /// Calls lua_resume within the limits. Throws a HandlerBug for an error that pcall may not catch.
  int resume(lua_State* thread, int arguments);

  const ScenarioSyntax& syntax;
  std::uint64_t deliveries = 0;
  /// How often the handler has read something that differs from one attempt to the next, such as a
  /// random number.
  std::uint64_t varying_reads = 0;

 private:
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
  static void enforce_limits(lua_State* thread, lua_Debug* event);
  void set_hook(lua_State* thread, int interval) const;
  void note_growth(std::size_t string_size);

  std::span<const int> source_lines_;
  std::vector<bool>* lines_reached_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t longest_string_ = 0;
  lua_State* running_ = nullptr;
  bool long_string_ = false;
  bool out_of_memory_ = false;
  std::size_t saved_bytes_ = 0;
  std::size_t saved_longest_string_ = 0;
  Heap heap_;
  lua_State* state_;
};

Delivery& delivery_of(lua_State* thread);
/// The line of the handler that is running, or zero.
int current_line(lua_State* thread);
/// Counts work that Lua's own hook does not see.
void count_instructions(lua_State* thread, double instructions);
/// Whether the error on top of the stack is one that a handler may catch.
bool is_catchable(lua_State* thread);

/// Lua starts its messages with this name and the line.
inline constexpr const char* chunk_name = "=handler";
/// Makes a HandlerBug from the error message on top of the stack.
HandlerBug bug_from_error(lua_State* thread);

std::string_view text_at(lua_State* thread, int index);
void push_text(lua_State* thread, std::string_view text);
/// Raises the Lua error `unknown WHAT "GIVEN"`, and suggests the most similar choice.
int raise_unknown_name(lua_State* thread, const char* what, std::string_view given,
                       ScenarioSyntax::Words choices);

}  // namespace idemsim::strategies::lua
