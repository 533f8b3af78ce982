#pragma once

#include "studies/trials/trial.hpp"

namespace idemsim::studies {

/// Each of the one or two `varied` is KEY=V1,V2,... and wins over `overrides`.
Study sweep(const harness::ScenarioFile& file, const std::vector<harness::Override>& overrides,
            const std::vector<harness::Value>& varied, std::uint32_t seeds,
            std::vector<std::string>& warnings);

}  // namespace idemsim::studies
