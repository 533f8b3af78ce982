// Records what happens in a run as typed events. Every event is added to a hash, which shows
// whether two runs were identical. An Entry is built only if there is a listener.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>

#include "sim/hash.hpp"
#include "sim/scheduler.hpp"

namespace idemsim::sim {

/// `Event` is a variant of aggregates whose fields are integers, enums, or vectors of those.
/// `Data` is whatever else a listener may learn about an event.
template <class Event, class Data>
class Trace {
 public:
  struct Entry {
    Time at;
    Event event;
    /// Text for the reader, such as a key. It is not hashed.
    std::string detail;
    /// The line of the user's handler that caused the event, or zero. It is not hashed.
    int line = 0;
    /// Which of the run's handlers that line is in. It is not hashed.
    std::uint32_t source = 0;
    /// Tells apart the parts of a world that report the same kinds of event.
    std::uint32_t scope = 0;
    /// It is not hashed.
    Data data;
  };
  /// Emits events in one scope.
  struct Scoped {
    Trace& trace;
    std::uint32_t scope;

    template <class Kind>
    void emit(Kind event, std::string_view detail = {}) const {
      trace.emit(std::move(event), detail, scope);
    }
  };
  using Listener = std::function<void(const Entry&)>;

  Trace(Scheduler& scheduler, Listener listener)
      : scheduler_(scheduler), listener_(std::move(listener)) {}

  template <class Kind>
  void emit(Kind event, std::string_view detail = {}, std::uint32_t scope = 0,
            const Data* data = nullptr) {
    last_event_ = scheduler_.now();
    add(last_event_.time_since_epoch().count());
    const std::size_t after_the_time = words_.size();
    add(boost::mp11::mp_find<Event, Kind>::value);
    add(event);
    if (scope != 0) add(scope);
    if (ActivityLog& activity = scheduler_.activity(); activity.recording())
      activity.note_action(hash_words(std::span(words_).subspan(after_the_time)), last_event_);
    if (words_.size() >= block) words_.assign(1, hash());
    if (!listener_) return;
    listener_(Entry{.at = last_event_,
                    .event = std::move(event),
                    .detail = std::string(detail),
                    .scope = scope,
                    .data = data != nullptr ? *data : Data()});
  }

  bool has_a_listener() const { return listener_ != nullptr; }
  /// For an event that only the listener learns of. It leaves the hash as it is.
  void tell_the_listener(Event event, std::string_view detail, Data data) const {
    listener_(Entry{.at = scheduler_.now(),
                    .event = std::move(event),
                    .detail = std::string(detail),
                    .data = std::move(data)});
  }

  std::uint64_t hash() const { return hash_words(words_); }
  Time last_event() const { return last_event_; }

 private:
  static constexpr std::size_t block = 512;

  template <class Value>
  void add(const Value& value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      words_.push_back(static_cast<std::uint64_t>(value));
    } else {
      boost::pfr::for_each_field(value, [&](const auto& field) { this->add(field); });
    }
  }

  template <class Value>
  void add(const std::vector<Value>& values) {
    add(values.size());
    for (const Value& value : values) add(value);
  }

  Scheduler& scheduler_;
  Listener listener_;
  std::vector<std::uint64_t> words_{0};
  Time last_event_;
};

}  // namespace idemsim::sim
