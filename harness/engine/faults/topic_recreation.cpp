#include "harness/engine/faults/topic_recreation.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::harness {
namespace {

constexpr Duration between_looks = std::chrono::seconds(1);
constexpr Duration time_to_shut_down = std::chrono::seconds(10);

}  // namespace

bool TopicRecreation::begin() {
  const auto readers = std::ranges::count(world_.pipeline.listeners, world_.scenario.kafka.topic,
                                          &kafka::Settings::topic);
  if (readers > 1 || std::exchange(is_under_way_, true)) return false;
  stop_the_consumers_once_idle();
  return true;
}

bool TopicRecreation::recreate() {
  if (world_.kafka.first().log().has_an_open_transaction()) return false;
  world_.kafka.recreate_the_first_topic();
  return true;
}

void TopicRecreation::stop_the_consumers_once_idle() {
  world_.clock.after(between_looks, [this] {
    if (!is_the_group_idle()) return stop_the_consumers_once_idle();
    world_.scheduler.activity().note_change();
    processes_.shut_down(time_to_shut_down);
    recreate_once_stopped(count_records());
  });
}

void TopicRecreation::recreate_once_stopped(std::int64_t records) {
  world_.clock.after(between_looks, [this, records] {
    const kafka::Subscription& first = world_.kafka.first();
    if (processes_.any_alive() || first.group().state() != kafka::GroupState::empty ||
        !first.coordinator().answers(world_.clock.host()) || first.coordinator().read_only())
      return recreate_once_stopped(records);
    if (count_records() == records && recreate()) {
      is_under_way_ = false;
    } else {
      stop_the_consumers_once_idle();
    }
    processes_.reopen();
  });
}

}  // namespace idemsim::harness
