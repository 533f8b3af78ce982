idemsim_library(harness
  PUBLIC idemsim_models idemsim_strategies fmt::fmt
  PRIVATE idemsim_scenarios nlohmann_json::nlohmann_json)
