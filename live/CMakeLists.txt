# These folders need no server and no client library, so the fuzzers can use them in any build.
file(GLOB_RECURSE wire_sources CONFIGURE_DEPENDS service/*.cpp traffic/*.cpp wire/*.cpp)
find_package(ZLIB REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(SNAPPY_LIBRARY snappy REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_package(bson-1.0 CONFIG REQUIRED)
add_library(idemsim_wire STATIC)
target_link_libraries(idemsim_wire
  PUBLIC idemsim_sdk mongo::bson_shared
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB ${LZ4_LIBRARY} ${SNAPPY_LIBRARY} ${ZSTD_LIBRARY})
idemsim_add_sources(idemsim_wire ${wire_sources})
if(NOT IDEMSIM_LIVE)
  return()
endif()

find_package(OpenSSL 3 REQUIRED)
find_package(mongoc-1.0 CONFIG REQUIRED)
find_library(MARIADB_LIBRARY mariadb REQUIRED)
# It is preloaded into services and servers, which may have no C++ runtime or another one.
file(GLOB preload_sources CONFIGURE_DEPENDS clock/preload/*.cpp)
add_library(idemsim_clock MODULE ${preload_sources})
target_include_directories(idemsim_clock PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(idemsim_clock PRIVATE -O2 -fno-exceptions -fno-rtti -fno-sanitize=all
  -fvisibility-inlines-hidden -U_FORTIFY_SOURCE)
target_link_options(idemsim_clock PRIVATE -fno-sanitize=all LINKER:--as-needed,-z,now)

file(GLOB sources CONFIGURE_DEPENDS clock/*.cpp executor/*.cpp proxy/*.cpp servers/*.cpp
  stacks/*.cpp)
list(FILTER sources EXCLUDE REGEX "/clock/moved_clock[.]cpp$")
add_library(idemsim_live STATIC)
target_link_libraries(idemsim_live PUBLIC idemsim_wire PostgreSQL::PostgreSQL OpenSSL::SSL
  PRIVATE nlohmann_json::nlohmann_json ${RDKAFKA_LIBRARY} ${MARIADB_LIBRARY} mongo::mongoc_shared)
idemsim_add_sources(idemsim_live ${sources})
target_sources(idemsim_live PRIVATE clock/moved_clock.cpp)
set(clock_library ${CMAKE_CURRENT_BINARY_DIR}/libidemsim_clock.so)
set_source_files_properties(clock/moved_clock.cpp PROPERTIES OBJECT_DEPENDS ${clock_library}
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS IDEMSIM_CLOCK_LIBRARY="${clock_library}")
add_dependencies(idemsim_live idemsim_clock)
idemsim_optimise_lightly(idemsim_live)
target_compile_definitions(idemsim_live PRIVATE BOOST_PROCESS_USE_STD_FS)
idemsim_embed(idemsim_live live broker_files servers/broker/pom.xml)
