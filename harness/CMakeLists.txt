find_package(Threads REQUIRED)
idemsim_library(harness
  PUBLIC idemsim_models idemsim_strategies fmt::fmt Threads::Threads
  PRIVATE idemsim_scenarios nlohmann_json::nlohmann_json yaml-cpp)
