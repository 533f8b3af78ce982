// Loads and compiles a Lua handler, and reports a bug in it with the file and line.
#include "harness/format/scenario/lua_reader.hpp"

#include <filesystem>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/duration.hpp"
#include "harness/format/json/input_file.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::harness {
namespace {

namespace fs = std::filesystem;

std::optional<Duration> duration_within_limits(std::string_view text) {
  const auto duration = parse_duration(text);
  return duration <= limits::duration ? duration : std::nullopt;
}

// A saved counterexample contains the handler as a JSON string, so the source must be UTF-8.
void require_text(const std::string& source, const std::string& path) {
  const std::string lenient = nlohmann::ordered_json(source).dump(
      -1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  const auto kept = nlohmann::ordered_json::parse(lenient).get<std::string>();
  const auto bad = std::min(std::ranges::mismatch(source, kept).in1, std::ranges::find(source, 0));
  if (bad == source.end()) return;
  throw InputError(fmt::format("{}:{}: this is not UTF-8 text; save it as UTF-8", path,
                               std::count(source.begin(), bad, '\n') + 1));
}

std::string source_of(const Value& lua) {
  if (lua.kind != Value::Kind::array) return read_text(lua);
  std::string source;
  for (const Value& line : lua.items) source += read_text(line) + "\n";
  return source;
}

const Embedded* pattern_named(const Value& strategy) {
  for (const auto all : {strategies::lua::patterns(), strategies::lua::safe_handlers()}) {
    const auto found = std::ranges::find(all, strategy.text, &Embedded::name);
    if (found != all.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

bool names_a_handler(const Value& strategy) {
  return strategy.kind == Value::Kind::string &&
         (boost::algorithm::iends_with(strategy.text, ".lua") ||
          pattern_named(strategy) != nullptr);
}

Value with_handler_read(Value strategy) {
  if (!names_a_handler(strategy)) return strategy;
  if (const Embedded* pattern = pattern_named(strategy)) {
    strategy.kind = Value::Kind::object;
    strategy.items = {{Value::Kind::string, strategy.text, {}, "name", strategy.place},
                      {Value::Kind::string, std::string(pattern->text), {}, "lua", strategy.place}};
    return strategy;
  }
  const fs::path folder =
      strategy.place.line > 0 ? fs::path(*strategy.place.source).parent_path() : "";
  const fs::path path = folder / strategy.text;
  Value lua = flag_value(read_file(path.string(), limits::handler_bytes), path.string());
  lua.key = "lua";
  require_text(lua.text, path.string());
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; lua.text.starts_with(mark))
    lua.text.erase(0, mark.size());

  if (lua.text.starts_with("#!")) lua.text.insert(0, "--");
  // A file named inbox.lua keeps its extension, so that results do not confuse it with `inbox`.
  const std::string stem = path.stem().string();
  const Value name{Value::Kind::string,
                   strategies::find(stem) != nullptr ? stem + ".lua" : stem,
                   {},
                   "name",
                   strategy.place};
  strategy.kind = Value::Kind::object;
  strategy.text = path.string();
  strategy.items = {name, std::move(lua)};
  return strategy;
}

Value with_handlers_read(Value applications) {
  for (Value& application : applications.items) {
    for (Value& member : application.items) {
      if (member.key == "strategy") member = with_handler_read(std::move(member));
    }
  }
  return applications;
}

Strategy read_lua_strategy(const Value& strategy) {
  for (const Value& member : strategy.items) {
    if (member.key != "name" && member.key != "lua")
      member.refuse("a handler in Lua has no options; edit the Lua source instead");
  }
  const Value& lua = required(strategy, "lua");
  const std::string source = source_of(lua);
  if (source.size() > limits::handler_bytes)
    lua.refuse(fmt::format("the handler is larger than the limit of {} MiB",
                           limits::handler_bytes >> 20U));

  const bool has_a_file = !strategy.text.empty();
  return with_source({.name = read_name(required(strategy, "name")),
                      .lua = has_a_file ? strategy.text : lua.place.describe("handler")},
                     source);
}

Strategy with_source(Strategy handler, std::string_view source) {
  try {
    handler.program = strategies::lua::compile(
        source, {names<Service>, names<ErrorKind>, duration_within_limits, unknown}, *handler.lua);
  } catch (const strategies::lua::HandlerBug& bug) {
    refuse({bug.line, bug.what(), *handler.lua});
  }
  return handler;
}

HandlerRefused::HandlerRefused(const strategies::lua::HandlerBug& bug)
    : InputError(
          Place{std::make_shared<const std::string>(bug.file), bug.line}.describe(bug.what())),
      output(bug.output) {}

void refuse(const strategies::lua::HandlerBug& bug) { throw HandlerRefused(bug); }

}  // namespace idemsim::harness
