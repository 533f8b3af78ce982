cmake_minimum_required(VERSION 3.22)
project(idemsim VERSION 0.1.0 LANGUAGES CXX)

option(IDEMSIM_DEVELOPER "Build the tests and the benchmark" OFF)
option(IDEMSIM_WERROR "Treat warnings as errors" OFF)
option(IDEMSIM_FUZZ "Build the libFuzzer harnesses (clang only)" OFF)
option(IDEMSIM_BATCHES "Compile the sources a dozen at a time" ON)
set(IDEMSIM_LIBRARY_SOURCES "" CACHE PATH
    "Compile yaml-cpp, pugixml and Boost.Program_options from the sources in this folder")

include(GNUInstallDirs)

find_package(nlohmann_json 3.11 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Lua 5.4 EXACT REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
if(IDEMSIM_LIBRARY_SOURCES)
  find_package(Boost 1.81 CONFIG REQUIRED)
  include(cmake/libraries_from_source.cmake)
else()
  find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS program_options)
  find_package(fmt 9 REQUIRED)
  find_package(yaml-cpp 0.7 REQUIRED)
  if(NOT TARGET yaml-cpp)
    # Version 0.8 renamed the target.
    add_library(yaml-cpp ALIAS yaml-cpp::yaml-cpp)
  endif()
  find_package(pugixml REQUIRED)
endif()

option(IDEMSIM_LIVE "Build `idemsim live`, which needs librdkafka and libpq" OFF)
if(IDEMSIM_LIVE)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    message(FATAL_ERROR "`idemsim live` needs Linux. Configure with -DIDEMSIM_LIVE=OFF.")
  endif()
  find_package(PostgreSQL REQUIRED)
  find_library(RDKAFKA_LIBRARY rdkafka REQUIRED)
endif()

# The program links mimalloc, which is faster for small, short-lived coroutine frames. The library
# leaves the allocator to its user, and the sanitizers bring their own.
add_library(idemsim_allocator INTERFACE)
find_library(MIMALLOC_LIBRARY mimalloc)
if(MIMALLOC_LIBRARY AND NOT IDEMSIM_FUZZ)
  # No source file names mimalloc, so a GNU linker would drop it. Other linkers lack these flags.
  include(CheckLinkerFlag)
  check_linker_flag(CXX "-Wl,--push-state,--no-as-needed,--pop-state" LINKER_HAS_PUSH_STATE)
  if(LINKER_HAS_PUSH_STATE)
    set(mimalloc -Wl,--push-state,--no-as-needed ${MIMALLOC_LIBRARY} -Wl,--pop-state)
  else()
    set(mimalloc ${MIMALLOC_LIBRARY})
  endif()
  target_link_libraries(idemsim_allocator INTERFACE ${mimalloc})
endif()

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
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ takes the sources of a batch for headers, and objects to their local types.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(IDEMSIM_WERROR)
  add_compile_options(-Werror)
endif()
if(IDEMSIM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link
    -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/cmake/fuzzer_coverage.txt)
endif()

add_library(idemsim_api INTERFACE)
target_include_directories(idemsim_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(idemsim_api INTERFACE cxx_std_20)
target_link_libraries(idemsim_api INTERFACE Boost::headers)

# Compiles a target's sources a dozen at a time. Most of a file's cost is in Asio, JSON and
# GoogleTest, so this cuts the time of the build and of clang-tidy by more than half. Names in
# unnamed namespaces must therefore differ within a target.
function(idemsim_batch target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${IDEMSIM_BATCHES} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  set(position 0)
  foreach(source IN LISTS sources)
    math(EXPR batch "${position} / 12")
    math(EXPR position "${position} + 1")
    # Clang's analyser looks into included sources only if the batch's name has "UnifiedSource" in it.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource${batch})
  endforeach()
endfunction()

# Declares the calling folder's library from every source file in it.
function(idemsim_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(idemsim_${name} STATIC ${sources})
  target_include_directories(idemsim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(idemsim_${name} ${ARGN})
  idemsim_batch(idemsim_${name})
endfunction()

# Builds files of the calling folder into a target, as the function idemsim::NAMESPACE::FUNCTION.
function(idemsim_embed target namespace function)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path STEM name)
    cmake_path(GET path PARENT_PATH folder)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND entries "{\"${name}\", \"${folder}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${function}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()

add_subdirectory(base)
add_subdirectory(sim)
add_subdirectory(models)
add_subdirectory(strategies)
add_subdirectory(scenarios)
add_subdirectory(harness)
add_subdirectory(studies)
add_subdirectory(reports)
add_subdirectory(sdk)
if(IDEMSIM_LIVE)
  add_subdirectory(live)
  add_subdirectory(examples/live/librdkafka)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(cli)
  # An installed idemsim library expects the system's own builds of these libraries.
  if(NOT IDEMSIM_LIBRARY_SOURCES)
    include(cmake/package.cmake)
  endif()
else()
  add_subdirectory(cli EXCLUDE_FROM_ALL)
endif()

if(IDEMSIM_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples/cpp)
  if(IDEMSIM_FUZZ)
    include(cmake/sanitized_tests.cmake)
  endif()
endif()
