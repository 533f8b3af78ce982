// What the JSON reports share. It is for the source files of this folder alone.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace idemsim::reports {

using Json = nlohmann::ordered_json;

inline constexpr int result_format = 1;

// A path or a flag can hold bytes that are not UTF-8.
inline std::string finished(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace idemsim::reports
