// Works out when a periodic task is next due, so that a model need not simulate every period.
#pragma once

#include "sim/scheduler.hpp"

namespace idemsim {

/// The first of `last`, `last + period`, `last + 2 * period`, ... that is not before `now`.
inline Time next_due_time(Time last, Duration period, Time now) {
  if (now <= last) return last;
  const auto periods = (now - last + period - Duration(1)) / period;
  return last + period * periods;
}

}  // namespace idemsim
