#include "strategies/lua/stated_settings.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "strategies/lua/arguments.hpp"

namespace idemsim::strategies::lua {
namespace {

// The registry holds a list under this name. Each table in it is followed by the line of its call.
constexpr const char* settings_key = "settings";

// The top level runs at each start of a process, so this only keeps the table.
int state_settings(lua_State* thread) {
  constexpr const char* usage = R"(settings{charge = "database"})";
  require_the_top_level(thread, usage);
  check_argument_count(thread, 1, usage);
  if (!lua_istable(thread, 1)) return luaL_error(thread, "expected a table, as in %s", usage);
  lua_getfield(thread, LUA_REGISTRYINDEX, settings_key);
  const auto end = static_cast<lua_Integer>(lua_rawlen(thread, -1));
  lua_pushvalue(thread, 1);
  lua_rawseti(thread, -2, end + 1);
  lua_pushinteger(thread, current_line(thread));
  lua_rawseti(thread, -2, end + 2);
  return 0;
}

class SettingsReader {
 public:
  explicit SettingsReader(lua_State* state) : state_(state) {}

  // Reads the value on top of the stack.
  StatedSetting read(std::string key, int line, int depth) {
    StatedSetting setting{.key = std::move(key), .line = line};
    const int type = lua_type(state_, -1);
    if (++values_ > most_values || depth > deepest || lua_checkstack(state_, 4) == 0)
      throw HandlerBug(line, "these settings are too large, or a table in them contains itself");
    if (type == LUA_TTABLE) {
      read_items(setting, depth);
    } else if (type == LUA_TSTRING || type == LUA_TNUMBER || type == LUA_TBOOLEAN) {
      setting.kind = StatedSetting::Kind::string;
      if (type != LUA_TSTRING)
        setting.kind =
            type == LUA_TNUMBER ? StatedSetting::Kind::number : StatedSetting::Kind::boolean;
      setting.text = text_of_top();
    } else {
      throw HandlerBug(line, "a setting must be a string, a number, a boolean or a table");
    }
    return setting;
  }

 private:
  static constexpr int most_values = 1000;
  static constexpr int deepest = 8;

  // A number such as 3e4 is written as 30000.
  std::string text_of_top() {
    int is_whole = 0;
    const lua_Integer whole = lua_tointegerx(state_, -1, &is_whole);
    if (is_whole != 0 && lua_type(state_, -1) == LUA_TNUMBER) return std::to_string(whole);
    push_as_text(state_, -1);
    std::string text(text_at(state_, -1));
    lua_pop(state_, 1);
    return text;
  }

  void read_items(StatedSetting& table, int depth) {
    lua_Integer unnamed = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) {
      if (lua_type(state_, -2) != LUA_TSTRING) {
        ++unnamed;
        continue;
      }
      table.items.push_back(read(std::string(text_at(state_, -2)), table.line, depth + 1));
    }
    std::ranges::sort(table.items, {}, &StatedSetting::key);
    table.kind = unnamed == 0 ? StatedSetting::Kind::table : StatedSetting::Kind::list;
    if (unnamed > 0 && (depth == 0 || !table.items.empty()))
      throw HandlerBug(table.line, R"(each setting needs a name, as in {charge = "database"})");
    for (lua_Integer place = 1; place <= unnamed; ++place) {
      lua_rawgeti(state_, -1, place);
      table.items.push_back(read("", table.line, depth + 1));
      lua_pop(state_, 1);
    }
  }

  lua_State* state_;
  int values_ = 0;
};

}  // namespace

void open_settings(lua_State* state) {
  lua_newtable(state);
  lua_setfield(state, LUA_REGISTRYINDEX, settings_key);
  lua_pushcfunction(state, state_settings);
  lua_setglobal(state, "settings");
}

std::vector<StatedSetting> settings_in(lua_State* state) {
  std::vector<StatedSetting> all;
  SettingsReader reader(state);
  lua_getfield(state, LUA_REGISTRYINDEX, settings_key);
  for (lua_Integer place = 1; lua_rawgeti(state, -1, place + 1) == LUA_TNUMBER; place += 2) {
    const auto line = static_cast<int>(lua_tointeger(state, -1));
    lua_rawgeti(state, -2, place);
    std::ranges::move(reader.read("", line, 0).items, std::back_inserter(all));
    lua_pop(state, 2);
  }
  lua_pop(state, 2);
  return all;
}

}  // namespace idemsim::strategies::lua
