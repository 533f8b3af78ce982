# A standalone project with two handlers and their tests. To build and run it:
#   cmake -B build && cmake --build build && ctest --test-dir build
# It uses the installed idemsim, or builds one with -DIDEMSIM_GIT=URL.
cmake_minimum_required(VERSION 3.22)
project(payments LANGUAGES CXX)

set(IDEMSIM_GIT "" CACHE STRING "A git URL to build idemsim from, in place of the installed one")
set(IDEMSIM_TAG main CACHE STRING "The branch, tag or commit to build")

if(IDEMSIM_GIT)
  include(FetchContent)
  FetchContent_Declare(idemsim GIT_REPOSITORY ${IDEMSIM_GIT} GIT_TAG ${IDEMSIM_TAG})
  FetchContent_MakeAvailable(idemsim)
elseif(NOT TARGET idemsim::idemsim)
  find_package(idemsim 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(payments_test payments.cpp payments_test.cpp)
target_link_libraries(payments_test PRIVATE idemsim::idemsim GTest::gmock_main rapidcheck)

enable_testing()
add_test(NAME payments_test COMMAND payments_test)
set_tests_properties(payments_test PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
