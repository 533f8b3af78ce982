find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(idemsim_tests ${sources})
target_link_libraries(idemsim_tests PRIVATE idemsim_cli GTest::gtest rapidcheck nlohmann_json::nlohmann_json)
target_compile_definitions(idemsim_tests PRIVATE IDEMSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

include(GoogleTest)
gtest_discover_tests(idemsim_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Every build compiles the fuzz targets, so that the linter sees them.
add_library(scenario_fuzz_target OBJECT fuzz/scenario_fuzzer.cpp)
target_link_libraries(scenario_fuzz_target PUBLIC idemsim_reports)
if(IDEMSIM_FUZZ)
  add_executable(scenario_fuzzer)
  target_link_libraries(scenario_fuzzer PRIVATE scenario_fuzz_target -fsanitize=fuzzer)
endif()
