// Puts the verdict of a verification into a few sentences.
#pragma once

#include <string>

#include "studies/verify/subject.hpp"

namespace idemsim::studies {

/// As `Verification::summary`. Every other field of `done` but the fixes must be set.
std::string summary_of(const Verification& done, const Subject& subject);

}  // namespace idemsim::studies
