// What the JSON reports share.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace idemsim::reports {

using Json = nlohmann::ordered_json;

inline constexpr int result_format = 1;

/// Indented, with a final newline. Bytes that are not UTF-8, which a path or a flag can hold, are
/// replaced.
inline std::string finished(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline const std::string& text_in(const Json& object, const char* key) {
  return object.at(key).get_ref<const std::string&>();
}

}  // namespace idemsim::reports
