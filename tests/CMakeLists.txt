find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The tests spend their time in the product's code, and optimising their own is slow.
add_compile_options($<$<CONFIG:Release>:-O1>)

# clang-tidy looks for it beside the batches.
configure_file(.clang-tidy .clang-tidy COPYONLY)

add_library(test_canaries OBJECT canaries/broken_strategies_test.cpp support/main.cpp)
target_link_libraries(test_canaries PUBLIC idemsim_sdk GTest::gtest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(canaries/[^/]*|live/[^/]*|support/main.cpp)$")
add_executable(idemsim_tests)
target_link_libraries(idemsim_tests
  PRIVATE test_canaries idemsim_cli idemsim_playground GTest::gmock rapidcheck nlohmann_json::nlohmann_json
          pugixml::pugixml SQLite::SQLite3)
idemsim_add_sources(idemsim_tests ${sources})
# Without this, Valijson aborts on a bad schema.
target_compile_definitions(idemsim_tests PRIVATE VALIJSON_USE_EXCEPTIONS=1)
target_compile_definitions(idemsim_tests PRIVATE IDEMSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# These start real servers, so scripts/test runs them only with --all.
if(IDEMSIM_LIVE)
  find_library(HIREDIS_LIBRARY hiredis REQUIRED)
  file(GLOB conformance_sources CONFIGURE_DEPENDS conformance/generated/*.cpp)
  list(FILTER conformance_sources EXCLUDE REGEX "/main.cpp$")
  add_library(generated_conformance STATIC)
  target_link_libraries(generated_conformance
    PUBLIC idemsim_live nlohmann_json::nlohmann_json)
  idemsim_add_sources(generated_conformance ${conformance_sources})
  add_executable(idemsim_conformance conformance/generated/main.cpp)
  target_link_libraries(idemsim_conformance PRIVATE generated_conformance)

  file(GLOB live_sources CONFIGURE_DEPENDS live/*_test.cpp)
  add_executable(idemsim_live_tests)
  target_link_libraries(idemsim_live_tests
    PRIVATE idemsim_cli generated_conformance GTest::gmock rapidcheck ${HIREDIS_LIBRARY})
  idemsim_add_sources(idemsim_live_tests ${live_sources}
    support/main.cpp support/play.cpp support/shell.cpp)
  target_compile_definitions(idemsim_live_tests
    PRIVATE VALIJSON_USE_EXCEPTIONS=1 IDEMSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

include(GoogleTest)
gtest_discover_tests(idemsim_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

# Links the broken strategies' tests with a checker that is blind to its violation. They must fail.
foreach(violation IN ITEMS double_charge lost_order stall rejected_order)
  add_executable(blind_to_${violation} canaries/blind_checker.cpp)
  target_compile_definitions(blind_to_${violation} PRIVATE BLIND_CHECKER=${violation}_checker)
  target_link_libraries(blind_to_${violation} PRIVATE test_canaries)
  target_link_options(blind_to_${violation} PRIVATE LINKER:--allow-multiple-definition)
  add_test(NAME Canary.TheSuiteFailsIfBlindTo_${violation} COMMAND blind_to_${violation})
  set_tests_properties(Canary.TheSuiteFailsIfBlindTo_${violation}
    PROPERTIES PASS_REGULAR_EXPRESSION "FAILED  . Each/BrokenStrategy.IsCaught")
endforeach()

# Every build compiles the fuzz targets, so that the linter sees them.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM fuzzer)
  add_library(${fuzzer}_target OBJECT ${source})
  target_link_libraries(${fuzzer}_target PUBLIC idemsim_wire)
  if(IDEMSIM_FUZZ)
    add_executable(${fuzzer})
    target_link_libraries(${fuzzer} PRIVATE ${fuzzer}_target -fsanitize=fuzzer)
  endif()
endforeach()
