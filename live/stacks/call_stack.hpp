// Where in the service a call was made.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace idemsim::live {

/// What the service runs on. idemsim can take the stacks of all but `other`.
enum class Platform : std::uint8_t { other, node, python, jvm, spring_kafka };

struct Frame {
  /// Such as "com.acme.PaymentListener.onPayment", or in Python "handle".
  std::string function;
  /// Such as "com/acme/PaymentListener.java".
  std::string file;
  /// Zero if it is not known.
  int line = 0;

  friend bool operator==(const Frame&, const Frame&) = default;
};

/// One thread's frames, the innermost first.
using Stack = std::vector<Frame>;

struct CallStack {
  /// The frames in the service's own code. Empty if the calling thread could not be told.
  Stack own;
  /// The frames between the first of those and the call, such as a driver's.
  Stack in_libraries;
};

}  // namespace idemsim::live
