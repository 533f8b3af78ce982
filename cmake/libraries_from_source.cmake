# Debian builds its C++ libraries for libstdc++, so a program that uses libc++ cannot link them.
# This file defines the same targets from the sources that scripts/lib/library_sources.sh fetches.

function(library_from_source name folder)
  file(GLOB sources ${IDEMSIM_LIBRARY_SOURCES}/${folder}/*.cpp)
  if(NOT sources)
    message(FATAL_ERROR "${IDEMSIM_LIBRARY_SOURCES}/${folder} has no sources. "
                        "`scripts/test --deep` fetches them.")
  endif()
  add_library(${name} STATIC ${sources})
  target_compile_features(${name} PRIVATE cxx_std_17)
  # These only read input and write reports, so a quick build matters more than their speed.
  target_compile_options(${name} PRIVATE -w -O0)
endfunction()

library_from_source(yaml-cpp yaml-cpp/src)
target_include_directories(yaml-cpp SYSTEM PUBLIC ${IDEMSIM_LIBRARY_SOURCES}/yaml-cpp/include)

library_from_source(pugixml pugixml/src)
target_include_directories(pugixml SYSTEM PUBLIC ${IDEMSIM_LIBRARY_SOURCES}/pugixml/src)
add_library(pugixml::pugixml ALIAS pugixml)

library_from_source(boost_program_options boost/libs/program_options/src)
target_link_libraries(boost_program_options PUBLIC Boost::headers)
add_library(Boost::program_options ALIAS boost_program_options)

# fmt needs no sources, since its headers are enough.
add_library(fmt::fmt INTERFACE IMPORTED)
find_path(FMT_INCLUDE_DIR fmt/format.h REQUIRED)
target_include_directories(fmt::fmt INTERFACE ${FMT_INCLUDE_DIR})
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
