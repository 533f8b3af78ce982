// Sets of faults, as --faults and the table of guarantees spell them.
#pragma once

#include <string>
#include <vector>

#include "harness/format/json/value.hpp"
#include "harness/spec/fault_kind.hpp"

namespace idemsim::harness {

/// What a search tries unless it is told otherwise; see `ActionInfo::searched_by_default`.
FaultSet default_faults();

/// Reads a list such as "crash,outage:redis". Each word is "default", "all", an action,
/// ACTION:SERVICE, or a service, which stands for its drop, fail, delay, isolate, outage and slow.
/// A word that starts with "-" is taken away from the words before it, or from the default if it
/// comes first.
FaultSet read_faults(const Value& list);

/// The shortest list of words, none with a "-", that `read_faults` reads as this set.
std::vector<std::string> words_for(const FaultSet& faults);

}  // namespace idemsim::harness
