// Compiles a Lua handler, and runs it as one Lua coroutine for each record, batch, job or
// invariant. Whenever the coroutine yields, the call that it has requested is made, and it resumes.
#include "strategies/lua/handler.hpp"

#include <algorithm>

#include "strategies/catalogue/program.hpp"
#include "strategies/lua/compiled_chunk.hpp"
#include "strategies/lua/declarations.hpp"
#include "strategies/lua/interpreter_pool.hpp"
#include "strategies/lua/memory_digest.hpp"
#include "strategies/lua/requests.hpp"
#include "strategies/lua/source_checks.hpp"
#include "strategies/lua/stated_settings.hpp"
#include "strategies/lua/tokens.hpp"
#include "strategies/lua/values.hpp"

namespace idemsim::strategies::lua {
namespace {

// The bytecode always comes from compiling the source here, because Lua does not verify bytecode.
struct Compiled {
  std::string bytecode;
  std::unique_ptr<InterpreterPool> interpreters;
  std::string file;
  /// The digest of the globals when only the top level of the file has run.
  std::optional<std::uint64_t> initial_memory;
  bool may_read_the_clock = false;
};

std::string bytecode_of(std::string_view source, const ScenarioSyntax& syntax) {
  const Interpreter interpreter(syntax);
  if (luaL_loadbufferx(interpreter.state(), source.data(), source.size(), chunk_name, "t") !=
      LUA_OK)
    throw bug_from_error(interpreter.state());
  std::string bytecode;
  const auto append = [](lua_State* /*state*/, const void* bytes, std::size_t size, void* into) {
    static_cast<std::string*>(into)->append(static_cast<const char*>(bytes), size);
    return 0;
  };
  lua_dump(interpreter.state(), append, &bytecode, /*strip=*/0);
  return bytecode;
}

// Returns false, and pushes nothing, if the global is not a function.
bool push_function(lua_State* thread, std::string_view name) {
  lua_pushglobaltable(thread);
  push_text(thread, name);
  const bool is_defined = lua_rawget(thread, -2) == LUA_TFUNCTION;
  lua_remove(thread, -2);
  if (!is_defined) lua_pop(thread, 1);
  return is_defined;
}

bool defines(lua_State* state, std::string_view name) {
  const bool is_defined = push_function(state, name);
  if (is_defined) lua_pop(state, 1);
  return is_defined;
}

void push_listener(lua_State* thread, std::string_view name) {
  if (push_function(thread, name)) return;
  throw HandlerBug(0,
                   "the file defines no handler; write `function handle(record)`, without `local`");
}

// Borrows an interpreter, and runs the top level of the handler's file in it.
std::shared_ptr<Interpreter> start_interpreter(const Compiled& compiled, Services* io,
                                               std::vector<bool>* lines_reached,
                                               HandlerSet* declared = nullptr) {
  std::shared_ptr<Interpreter> interpreter = compiled.interpreters->borrow();
  interpreter->record_lines_in(lines_reached);
  Delivery top_level{.io = io, .declared = declared};
  lua_State* thread = interpreter->new_thread(top_level);
  const std::string& bytecode = compiled.bytecode;
  if (luaL_loadbufferx(thread, bytecode.data(), bytecode.size(), chunk_name, "b") != LUA_OK ||
      interpreter->resume(thread, 0) != LUA_OK) {
    throw bug_from_error(thread);
  }
  interpreter->release(thread);
  return interpreter;
}

Outcome outcome_of_error(lua_State* thread, Services& io) {
  io.at_line(current_line(thread));
  if (const Error* error = error_at(thread, -1)) return *error;
  lua_checkstack(thread, LUA_MINSTACK);
  push_as_text(thread, -1);
  io.log(text_at(thread, -1).substr(0, limits::sent_bytes));
  return Error{Service::kafka, ErrorKind::application};
}

Outcome outcome_of_return(lua_State* thread, const Delivery& delivery) {
  delivery.io->at_line(delivery.return_line);
  lua_settop(thread, 1);
  if (const Error* error = error_at(thread, 1)) return *error;
  if (const HandlerResult* handler_result = handler_result_at(thread, 1)) {
    switch (handler_result->kind) {
      case HandlerResult::Kind::retry_later:
        return RetryLater{handler_result->after};
      case HandlerResult::Kind::park:
        return Park{};
      case HandlerResult::Kind::no_ack:
        return no_ack;
      case HandlerResult::Kind::fail_at:
        return handler_result->error;
      case HandlerResult::Kind::ack:
        return Ack{};
    }
  }
  if (!lua_isnil(thread, 1)) {
    throw HandlerBug(
        delivery.return_line,
        std::string("handle returned a ") + luaL_typename(thread, 1) +
            "; return nothing to acknowledge, retry_later() or park(), or raise an error");
  }
  if (delivery.outcome_line != 0) {
    throw HandlerBug(
        delivery.outcome_line,
        "this call has no effect unless handle returns its result, as in `return park()`");
  }
  return Ack{};
}

Outcome outcome_of(lua_State* thread, int status, const Delivery& delivery) {
  return status == LUA_OK ? outcome_of_return(thread, delivery)
                          : outcome_of_error(thread, *delivery.io);
}

BatchOutcome outcome_of_batch(lua_State* thread, int status, const Delivery& delivery) {
  BatchOutcome result{outcome_of(thread, status, delivery)};
  const HandlerResult* returned = status == LUA_OK ? handler_result_at(thread, 1) : nullptr;
  if (returned != nullptr && returned->kind == HandlerResult::Kind::fail_at)
    result.failed_at = returned->failed_at;
  return result;
}

Result<> outcome_of_job(lua_State* thread, int status, const Delivery& delivery) {
  if (status != LUA_OK) return std::get<Error>(outcome_of_error(thread, *delivery.io));
  if (delivery.outcome_line != 0)
    throw HandlerBug(delivery.outcome_line, "a job has no record to acknowledge, retry or park");
  return Done{};
}

// Each consumer process copies the handler before it has run, so each process starts its own
// interpreter when it first needs one.
struct LuaHandler {
  std::shared_ptr<const Compiled> compiled;
  std::shared_ptr<Interpreter> interpreter;

  Task<Outcome> operator()(Services& io, const Record& record) {
    const auto push_call = [&record](lua_State* thread) {
      push_listener(thread, "handle");
      push_record(thread, record);
    };
    return run(io, 0, push_call, outcome_of);
  }

  Task<BatchOutcome> handle_batch(Services& io, std::span<const Record> records) {
    const auto push_call = [records](lua_State* thread) {
      push_listener(thread, "handle_batch");
      push_records(thread, records);
    };
    return run(io, records.size(), push_call, outcome_of_batch);
  }

  Task<Outcome> run_listener(std::size_t position, Services& io, const Record& record) {
    const auto push_call = [position, &record](lua_State* thread) {
      push_declared_function(thread, Declared::listener, position);
      push_record(thread, record);
    };
    return run(io, 0, push_call, outcome_of);
  }

  Task<Result<>> run_job(Services& io, std::size_t position) {
    return run(
        io, 0,
        [position](lua_State* thread) { push_declared_function(thread, Declared::job, position); },
        outcome_of_job);
  }

  // `push_call` pushes a function and its arguments. A simulated crash destroys this C++ coroutine.
  // The Lua coroutine is then never resumed, so pcall cannot catch a crash.
  template <class Value, class PushCall>
  Task<Value> run(Services& io, std::size_t records, PushCall push_call,
                  Value (*read_result)(lua_State*, int, const Delivery&)) {
    try {
      if (!interpreter) interpreter = start_interpreter(*compiled, &io, io.lines_reached());
      Delivery delivery{.io = &io, .number = ++interpreter->deliveries, .records = records};
      ClockProbe probe;
      if (compiled->may_read_the_clock && io.looks_for_repeats()) delivery.probe = &probe;
      lua_State* thread = interpreter->new_thread(delivery);
      push_call(thread);
      int status = interpreter->resume(thread, lua_gettop(thread) - 1);
      while (status == LUA_YIELD) {
        co_await perform(thread, io, delivery.request);
        status = interpreter->resume(thread, lua_gettop(thread));
      }
      if (probe.has_read_the_clock) report_use_of_the_clock(delivery, status, push_call);
      const Value result = read_result(thread, status, delivery);
      interpreter->release(thread);
      co_return result;
    } catch (HandlerBug& bug) {
      bug.file = compiled->file;
      throw;
    }
  }

  // A random number or the attempt's number may send any attempt another way, so each read of one
  // counts as a change of memory.
  std::optional<std::uint64_t> memory() const {
    if (!interpreter) return compiled->initial_memory;
    const std::optional<std::uint64_t> globals = digest_of_globals(interpreter->state());
    if (!globals) return std::nullopt;
    return *globals + interpreter->varying_reads;
  }

  // Returns whether the replay does all that the real delivery did, which ended with `status`.
  template <class PushCall>
  bool replay(const Delivery& real, int status, const PushCall& push_call) const {
    // A new interpreter lacks whatever the handler has put into its variables.
    if (!compiled->initial_memory || memory() != compiled->initial_memory) return false;
    ClockProbe& probe = *real.probe;
    probe.is_replaying = true;
    try {
      const std::shared_ptr<Interpreter> other = start_interpreter(*compiled, real.io, nullptr);
      Delivery delivery{.io = real.io, .number = 1, .records = real.records, .probe = &probe};
      lua_State* thread = other->new_thread(delivery);
      push_call(thread);
      int reached = other->resume(thread, lua_gettop(thread) - 1);
      while (reached == LUA_YIELD && probe.replay(thread))
        reached = other->resume(thread, lua_gettop(thread));
      return reached == status && probe.calls_replayed == probe.calls.size() &&
             delivery.return_line == real.return_line;
    } catch (const HandlerBug&) {
      return false;
    }
  }

  // `Services::has_passed` tells the search of a deadline, and `Services::now` that the next
  // attempt may differ in any way.
  template <class PushCall>
  void report_use_of_the_clock(const Delivery& delivery, int status,
                               const PushCall& push_call) const {
    const Services& io = *delivery.io;
    const auto has_passed = [&io](Time deadline) { return io.has_passed(deadline); };
    if (!replay(delivery, status, push_call) ||
        std::ranges::any_of(delivery.probe->deadlines, has_passed))
      io.now();
  }

  // An invariant that calls error() does not hold.
  bool holds(std::size_t position, FinalState& state, std::span<const Record> records) {
    try {
      if (!interpreter) interpreter = start_interpreter(*compiled, nullptr, state.lines_reached());
      Delivery delivery{.final_state = &state};
      lua_State* thread = interpreter->new_thread(delivery);
      push_declared_function(thread, Declared::invariant, position);
      push_records(thread, records);
      int status = interpreter->resume(thread, 1);
      while (status == LUA_YIELD) {
        answer(thread, state, delivery.request);
        status = interpreter->resume(thread, lua_gettop(thread));
      }
      const bool is_true =
          status == LUA_OK && lua_type(thread, 1) == LUA_TBOOLEAN && lua_toboolean(thread, 1) != 0;
      interpreter->release(thread);
      return is_true;
    } catch (HandlerBug& bug) {
      bug.file = compiled->file;
      throw;
    }
  }
};

// Adds what the file has declared, with functions that share the interpreter of the set's `handle`.
void complete(HandlerSet& handlers, bool handles_batches, const HandlerSet& declared) {
  auto* lua = handlers.handle.target<LuaHandler>();
  if (handles_batches) handlers.handle_batch = std::bind_front(&LuaHandler::handle_batch, lua);
  handlers.jobs = declared.jobs;
  for (std::size_t position = 0; position < handlers.jobs.size(); ++position)
    handlers.jobs[position].run = [lua, position](Services& io) {
      return lua->run_job(io, position);
    };
  handlers.invariants = declared.invariants;
  for (std::size_t position = 0; position < handlers.invariants.size(); ++position)
    handlers.invariants[position].holds = std::bind_front(&LuaHandler::holds, lua, position);
  handlers.listeners = declared.listeners;
  for (std::size_t position = 0; position < handlers.listeners.size(); ++position)
    handlers.listeners[position].handle = std::bind_front(&LuaHandler::run_listener, lua, position);
}

std::optional<std::uint64_t> memory_of(const Handler& handler) {
  return handler.target<LuaHandler>()->memory();
}

}  // namespace

std::shared_ptr<const Program> compile(std::string_view source, const ScenarioSyntax& syntax,
                                       std::string file) {
  // The source is compiled as it was written too, so that a syntax error is about the user's text.
  ChunkContents contents = contents_of_chunk(source, bytecode_of(source, syntax));
  OneTokenPerLine spread(source);
  const SourceFeatures features = features_of(source);
  const auto compiled = std::make_shared<Compiled>(Compiled{
      bytecode_of(spread.text, syntax),
      std::make_unique<InterpreterPool>(syntax, features, spread.source_lines), std::move(file)});
  compiled->may_read_the_clock = features.clock;
  check_error_names(source, syntax);
  HandlerSet handlers;
  const std::shared_ptr<Interpreter> interpreter =
      start_interpreter(*compiled, nullptr, nullptr, &handlers);
  lua_State* state = interpreter->state();
  compiled->initial_memory = digest_of_globals(state);
  const bool handles_records = defines(state, "handle");
  const bool handles_batches = defines(state, "handle_batch");
  if (!handles_records && !handles_batches) push_listener(state, "handle");

  Program program{.handler = LuaHandler{compiled},
                  .may_charge = features.charge,
                  .may_refund = features.refund,
                  .handles_records = handles_records,
                  .effects = names_given_to("effect", source),
                  .topics = names_given_to("produce", source),
                  .settings = settings_in(state),
                  .source = std::string(source),
                  .executable_lines = std::move(contents.executable_lines),
                  .line_of_token = std::move(spread.source_lines),
                  .numbers = std::move(contents.numbers),
                  .memory_of = memory_of,
                  .may_read_the_clock = features.clock,
                  .may_draw_random_numbers = features.random,
                  .may_read_the_attempt = features.attempt,
                  .may_read_the_type = features.type || features.refund,
                  .may_read_the_replica = features.replica};
  program.complete = [handles_batches, declared = handlers](HandlerSet& started) {
    complete(started, handles_batches, declared);
  };
  program.start(handlers);
  program.describe(handlers);
  return std::make_shared<const Program>(std::move(program));
}

}  // namespace idemsim::strategies::lua
