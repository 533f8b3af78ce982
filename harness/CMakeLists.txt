idemsim_library(harness
  PUBLIC idemsim_models idemsim_strategies
  PRIVATE idemsim_scenarios nlohmann_json::nlohmann_json yaml-cpp)
# An object of its own, so that the canaries can link another in its place.
set_source_files_properties(engine/judge/judge.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
