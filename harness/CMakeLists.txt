idemsim_library(harness
  PUBLIC idemsim_models idemsim_strategies
  PRIVATE idemsim_scenarios nlohmann_json::nlohmann_json SQLite::SQLite3 yaml-cpp)
target_compile_definitions(idemsim_harness PRIVATE IDEMSIM_VERSION="${PROJECT_VERSION}")
# Each checker is an object file of its own, so that a test can link a blind one in its place.
file(GLOB checkers engine/judge/*_checker.cpp)
set_source_files_properties(${checkers} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
