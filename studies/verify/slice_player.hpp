// Plays one slice of one world's search, and keeps the simplest failure of each kind.
#pragma once

#include <cstdint>

#include "studies/verify/world_search.hpp"

namespace idemsim::studies {

VerifyUnit play_slice(const WorldSearch& search, std::uint32_t slice,
                      std::span<const AcceptedFailure> accepted, Classifier& classifier,
                      const VerifyControl& control);

}  // namespace idemsim::studies
