// Reads the log of the line agent, and picks the lines of the listener that never ran.
//
// The JVMs of a search all append to one log. Each entry begins with a line break and ends with a
// full stop, so one that a kill has cut short can be told, and does not spoil the next:
//
//   method com/acme/Listener.java onPayment 12 13 15 .    a method that was loaded, and its lines
//   ran com/acme/Listener.java 12 .                       a line that is about to run
#pragma once

#include <string_view>
#include <vector>

#include "base/source_line.hpp"

namespace idemsim::live {

/// The first `start_up_size` bytes of the log were written before the first order was sent. A file
/// is the listener's if one of its lines first ran after that. Accessors, constructors and the like
/// are left out, and so are the methods that ran only at start-up. The result is sorted.
std::vector<SourceLine> unreached_lines_in(std::string_view log, std::size_t start_up_size);

}  // namespace idemsim::live
