// lua-error: a fault led a handler in Lua to a bug of its own, such as reading a field of a row
// that is not there. The same bug in the real listener would be an exception that nobody expects.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool hit_a_lua_error(std::uint32_t /*orders*/, const RunFacts& run) { return run.hit_a_lua_error; }

}  // namespace

Checker lua_error_checker() { return {.is_shown_by = by_no_order, .is_violated = hit_a_lua_error}; }

}  // namespace idemsim::harness
