cmake_minimum_required(VERSION 3.22)
project(idemsim VERSION 0.1.0 LANGUAGES CXX)

option(IDEMSIM_DEVELOPER "Build the tests and the benchmark" OFF)
option(IDEMSIM_WERROR "Treat warnings as errors" OFF)
option(IDEMSIM_FUZZ "Build the libFuzzer harnesses (clang only)" OFF)

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-add would round latencies differently from one compiler to the next.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    -Wno-sign-conversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 reports overlapping copies inside std::string that cannot happen (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(IDEMSIM_WERROR)
  add_compile_options(-Werror)
endif()

add_library(idemsim_api INTERFACE)
target_include_directories(idemsim_api INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(idemsim_api INTERFACE Boost::headers)

# Declares the calling folder's library from every source file in it.
function(idemsim_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(idemsim_${name} STATIC ${sources})
  target_include_directories(idemsim_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(idemsim_${name} ${ARGN})
endfunction()

add_subdirectory(sim)
add_subdirectory(models)
add_subdirectory(strategies)
add_subdirectory(scenarios)
add_subdirectory(harness)
add_subdirectory(reports)
add_subdirectory(sdk)
add_subdirectory(cli)

if(IDEMSIM_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
