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
# The line agent needs only a JDK's headers, and then works in any JVM.
find_program(JAVAC_PROGRAM javac HINTS $ENV{JAVA_HOME}/bin REQUIRED)
file(REAL_PATH ${JAVAC_PROGRAM} javac)
cmake_path(GET javac PARENT_PATH jdk_programs)
find_path(JVMTI_INCLUDE_DIR jvmti.h
  HINTS ${jdk_programs}/../include /usr/lib/jvm/default-java/include REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS clock/*.cpp coverage/*.cpp executor/*.cpp proxy/*.cpp
  servers/*.cpp stacks/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(clock/moved_clock|coverage/line_agent)[.]cpp$")
add_library(idemsim_live STATIC)
target_link_libraries(idemsim_live PUBLIC idemsim_wire PostgreSQL::PostgreSQL OpenSSL::SSL
  PRIVATE nlohmann_json::nlohmann_json ${RDKAFKA_LIBRARY} ${MARIADB_LIBRARY} mongo::mongoc_shared)
idemsim_add_sources(idemsim_live ${sources})

# Builds the sources in `folder` into a library that is loaded into services and servers, which may
# have no C++ runtime or another one. The source `carrier` embeds it, from the path in `macro`.
function(idemsim_add_carried_library name folder carrier macro)
  file(GLOB library_sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} MODULE ${library_sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O2 -fno-exceptions -fno-rtti -fno-sanitize=all
    -fvisibility-inlines-hidden -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE -fno-sanitize=all LINKER:--as-needed,-z,now)
  set(library ${CMAKE_CURRENT_BINARY_DIR}/lib${name}.so)
  target_sources(idemsim_live PRIVATE ${carrier})
  set_source_files_properties(${carrier} PROPERTIES OBJECT_DEPENDS ${library}
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS ${macro}="${library}")
  add_dependencies(idemsim_live ${name})
endfunction()
idemsim_add_carried_library(idemsim_clock clock/preload clock/moved_clock.cpp IDEMSIM_CLOCK_LIBRARY)
idemsim_add_carried_library(idemsim_lines coverage/agent coverage/line_agent.cpp IDEMSIM_LINE_AGENT)
target_include_directories(idemsim_lines SYSTEM PRIVATE ${JVMTI_INCLUDE_DIR}
  ${JVMTI_INCLUDE_DIR}/linux)
idemsim_optimise_lightly(idemsim_live)
target_compile_definitions(idemsim_live PRIVATE BOOST_PROCESS_USE_STD_FS)
idemsim_embed(idemsim_live live broker_files servers/broker/pom.xml)
