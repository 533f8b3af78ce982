#pragma once

#include <stdexcept>

namespace idemsim {

/// A mistake in the user's input, as opposed to a bug in idemsim. The message names the file or
/// flag, the place in it, and the cause. The program prints the message and exits with code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace idemsim
