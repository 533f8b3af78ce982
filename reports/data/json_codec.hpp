// Converts structs to JSON and back, from one list of fields for each struct:
//
//   template <>
//   struct Fields<Point> {
//     static void list(auto& field, auto& point) {
//       field("x", point.x);
//       field.unless_empty("name", point.name);
//     }
//   };
//
// `encode` calls the list with a writer and `decode` calls it with a reader, so the two cannot
// disagree. A type that has no such list gets a specialisation of `Codec` instead.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <chrono>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/pfr/core.hpp>

#include "harness/spec/names.hpp"
#include "reports/data/json_parts.hpp"

namespace idemsim::reports {

/// With `static constexpr bool as_array = true`, the fields are written in order without names.
template <class T>
struct Fields {};

/// By default, a value is converted as nlohmann::json converts it.
template <class T>
struct Codec {
  static Json write(const T& value) { return Json(value); }
  static T read(const Json& json) { return json.get<T>(); }
};

template <class T>
Json encode(const T& value) {
  return Codec<T>::write(value);
}

/// Throws a Json::exception or std::out_of_range if the JSON does not have the form of a T.
template <class T>
T decode(const Json& json) {
  return Codec<T>::read(json);
}

template <class T>
inline constexpr bool is_array_of_fields = requires { Fields<T>::as_array; };

class FieldWriter {
 public:
  explicit FieldWriter(Json& json) : json_(json) {}

  template <class T>
  void operator()(const char* key, const T& value) {
    if (json_.is_array()) return json_.push_back(encode(value));
    json_[key] = encode(value);
  }
  /// Leaves the field out if it is false, an empty text or list, or an empty optional.
  template <class T>
  void unless_empty(const char* key, const T& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) (*this)(key, value);
    } else {
      if (value) (*this)(key, value);
    }
  }
  /// Writes the fields of `part` as fields of the same object.
  template <class T>
  void include(const T& part) {
    Fields<T>::list(*this, part);
  }
  /// The same for an optional part. A reader knows by `key` whether the part is there.
  template <class T>
  void include_if_has(const char* /*key*/, const std::optional<T>& part) {
    if (part) include(*part);
  }
  /// A field that is written for other programs, and is not read back.
  void constant(const char* key, const Json& value) { json_[key] = value; }

 private:
  Json& json_;
};

class FieldReader {
 public:
  explicit FieldReader(const Json& json) : json_(json) {}

  template <class T>
  void operator()(const char* key, T& value) {
    value = decode<T>(json_.is_array() ? json_.at(next_++) : json_.at(key));
  }
  template <class T>
  void unless_empty(const char* key, T& value) {
    if (json_.contains(key)) (*this)(key, value);
  }
  template <class T>
  void include(T& part) {
    Fields<T>::list(*this, part);
  }
  template <class T>
  void include_if_has(const char* key, std::optional<T>& part) {
    if (json_.contains(key)) part = decode<T>(json_);
  }
  void constant(const char* /*key*/, const Json& /*value*/) {}

 private:
  const Json& json_;
  std::size_t next_ = 0;
};

template <class T>
  requires requires(FieldWriter& writer, const T& value) { Fields<T>::list(writer, value); }
struct Codec<T> {
  static Json write(const T& value) {
    Json json = is_array_of_fields<T> ? Json::array() : Json::object();
    FieldWriter(json).include(value);
    return json;
  }
  static T read(const Json& json) {
    T value{};
    FieldReader(json).include(value);
    return value;
  }
};

/// For a struct that only the build which stored it reads again, such as a work unit. Its members
/// are written in order and without names, so none can be forgotten.
struct EveryMember {
  static constexpr bool as_array = true;
  static void list(auto& field, auto& value) {
    boost::pfr::for_each_field(value, [&field](auto& member) { field("", member); });
  }
};

/// An enumerator is written as its public name.
template <class T>
  requires std::is_enum_v<T> && requires { harness::names<T>.size(); }
struct Codec<T> {
  static Json write(T value) { return harness::name_of(value); }
  static T read(const Json& json) {
    const auto& names = harness::names<T>;
    const auto found = std::ranges::find(names, json.get_ref<const std::string&>());
    if (found == names.end()) throw std::out_of_range("unknown name " + compact(json));
    return static_cast<T>(found - names.begin());
  }
};

template <class T>
struct Codec<std::optional<T>> {
  static Json write(const std::optional<T>& value) { return value ? encode(*value) : Json(); }
  static std::optional<T> read(const Json& json) {
    if (json.is_null()) return std::nullopt;
    return decode<T>(json);
  }
};

template <class T>
struct Codec<std::vector<T>> {
  static Json write(const std::vector<T>& values) {
    Json json = Json::array();
    for (const T& value : values) json.push_back(encode(value));
    return json;
  }
  static std::vector<T> read(const Json& json) {
    std::vector<T> values;
    values.reserve(json.size());
    for (const Json& item : json.get_ref<const Json::array_t&>()) values.push_back(decode<T>(item));
    return values;
  }
};

template <class T>
struct Codec<std::set<T>> {
  static Json write(const std::set<T>& values) {
    return encode(std::vector<T>(values.begin(), values.end()));
  }
  static std::set<T> read(const Json& json) {
    const auto values = decode<std::vector<T>>(json);
    return {values.begin(), values.end()};
  }
};

template <class T, std::size_t Size>
struct Codec<std::array<T, Size>> {
  static Json write(const std::array<T, Size>& values) {
    return encode(std::vector<T>(values.begin(), values.end()));
  }
  static std::array<T, Size> read(const Json& json) {
    std::array<T, Size> values{};
    for (std::size_t place = 0; place < Size; ++place) values.at(place) = decode<T>(json.at(place));
    return values;
  }
};

template <std::size_t Size>
struct Codec<std::bitset<Size>> {
  static Json write(const std::bitset<Size>& bits) { return bits.to_string(); }
  static std::bitset<Size> read(const Json& json) {
    return std::bitset<Size>(json.get<std::string>());
  }
};

template <class First, class Second>
struct Fields<std::pair<First, Second>> {
  static constexpr bool as_array = true;
  static void list(auto& field, auto& pair) {
    field("first", pair.first);
    field("second", pair.second);
  }
};

/// A key must be written as text, as an enumerator is, or be a whole number.
template <class Key, class T>
struct Codec<std::map<Key, T>> {
  static Json write(const std::map<Key, T>& values) {
    Json json = Json::object();
    for (const auto& [key, value] : values) {
      const Json name = encode(key);
      json[std::is_integral_v<Key> ? name.dump() : name.get<std::string>()] = encode(value);
    }
    return json;
  }
  static std::map<Key, T> read(const Json& json) {
    std::map<Key, T> values;
    for (const auto& item : json.items()) {
      const Json name = std::is_integral_v<Key> ? Json::parse(item.key()) : Json(item.key());
      values.emplace(decode<Key>(name), decode<T>(item.value()));
    }
    return values;
  }
};

/// Times are written in milliseconds. A Duration keeps its microseconds as a fraction.
template <>
struct Codec<Duration> {
  static Json write(Duration value) { return static_cast<double>(value.count()) / 1e3; }
  static Duration read(const Json& json) {
    return Duration(std::llround(json.get<double>() * 1e3));
  }
};

template <>
struct Codec<Time> {
  static Json write(Time value) { return encode(value.time_since_epoch()); }
  static Time read(const Json& json) { return Time(decode<Duration>(json)); }
};

template <>
struct Codec<std::chrono::milliseconds> {
  static Json write(std::chrono::milliseconds value) { return value.count(); }
  static std::chrono::milliseconds read(const Json& json) {
    return std::chrono::milliseconds(json.get<std::int64_t>());
  }
};

}  // namespace idemsim::reports
