#pragma once

#include <stdexcept>

namespace idemsim {

/// A mistake in what the user gave us, as opposed to a bug of ours. The message names the file or
/// flag, the place in it, and the cause. The program prints it and exits with code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace idemsim
