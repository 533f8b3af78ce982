#pragma once

#include "idemsim/handler.hpp"

namespace idemsim::strategies {

struct Program {
  Handler handler;
};

}  // namespace idemsim::strategies
