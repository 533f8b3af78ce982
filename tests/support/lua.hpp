#pragma once

#include "tests/support/play.hpp"

namespace idemsim::test {

/// As --set takes it: the strategy `mine`, with this source.
inline std::string lua_strategy(std::string_view source) {
  return R"(strategy={"name": "mine", "lua": )" +
         harness::to_json(harness::flag_value(std::string(source), "test")) + "}";
}

/// `body` is that of `handle(record)`, and begins on line 1.
inline Played play_lua(const std::string& body, std::string_view members = "") {
  return play(members, {lua_strategy("function handle(record) " + body + "\nend")});
}

/// `source` is a whole file.
inline Played play_file(std::string_view source, std::string_view members = "",
                        Settings settings = {}) {
  const std::string strategy =
      lua_strategy(source).replace(0, std::string_view("strategy=").size(), R"("strategy": )");
  return play(members.empty() ? strategy : strategy + ", " + std::string(members), settings);
}

/// The message with which the scenario is refused, when it is read or when it runs.
inline std::string refusal_of(std::string_view source, std::string_view members = "",
                              Settings settings = {}) {
  try {
    return "none, but " + play_file(source, members, settings).outcome();
  } catch (const InputError& error) {
    return error.what();
  }
}

/// What the handler printed.
inline std::vector<std::string> logs_of(const Played& run) {
  std::vector<std::string> logs;
  for (const Trace::Entry& entry : run.trace) {
    if (holds_alternative<event::Logged>(entry.event)) logs.push_back(entry.detail);
  }
  return logs;
}

/// The line and the cause with which such a body is refused.
inline std::string mistake_in(const std::string& body, std::string_view members = "") {
  try {
    return "none, but " + play_lua(body, members).outcome();
  } catch (const InputError& error) {
    const std::string message = error.what();
    return message.substr(message.find("handler:") + std::string_view("handler:").size());
  }
}

}  // namespace idemsim::test
