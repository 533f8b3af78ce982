// Binds a file's keys to our settings, and accounts for the keys that are left over.
#pragma once

#include <set>
#include <span>
#include <string>

#include "harness/config/import/import.hpp"
#include "harness/config/syntax/sources.hpp"

namespace idemsim::harness::config {

/// Taken for a poll loop whose file turns auto-commit off.
inline constexpr std::string_view assumed_commit = "sync-batch";

/// A property that a framework declares, and converts by its type.
struct Typed {
  enum class As : std::uint8_t { written, flag, duration, listener, unmodelled, irrelevant };
  /// In kebab-case.
  std::string_view key;
  As as{};
  std::string_view setting;
};

class Binder {
 public:
  Binder(const Sources& from, Import& into) : sources(from), import(into) {}

  /// Of two bindings to one setting, the later wins.
  void bind_typed(std::string_view prefix, std::span<const Typed> properties);
  /// The keys below `prefix`, which go to the Kafka consumer as they are spelt.
  void bind_map(std::string_view prefix);
  void bind_kafka(const Entry& entry, std::string_view name);
  /// The framework's own default, which a scenario beats.
  void assume(std::string_view setting, std::string_view value);
  /// What follows from the file, and so beats a scenario.
  void impose(std::string_view setting, std::string_view value);
  std::optional<bool> flag_at(std::string_view key);
  /// The value of a property that is no setting of ours, or empty.
  std::string text_at(std::string_view key);

  /// Warns of each key below `prefix` that nothing has bound.
  void warn_of_ignored(std::string_view prefix, std::span<const Typed> properties);
  void warn(const Entry& entry, std::string_view cause);
  /// Warns of keys under other prefixes, and refuses a file that had nothing standard.
  void finish();

  const Sources& sources;
  Import& import;

 private:
  void bind(const Entry& entry, Typed::As as, std::string_view setting);
  void set(Imported setting);

  std::set<std::string, std::less<>> seen_;
  bool standard_ = false;
};

/// Spring Boot's properties for the Kafka consumer and the stores, without the listener's.
void bind_boot(Binder& binder);
void bind_spring(Binder& binder);

std::vector<std::string> consumer_bindings(const Sources& sources);
void bind_cloud_stream(Binder& binder, const std::optional<Value>& binding);

/// Warns if it has to guess.
Dialect plain_dialect(Binder& binder);
void bind_plain(Binder& binder);

}  // namespace idemsim::harness::config
