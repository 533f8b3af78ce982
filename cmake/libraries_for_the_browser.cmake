# Defines the libraries' targets for a build with Emscripten, from what scripts/playground fetches.

# The system's include folder also has its C library, so only these parts of it are linked to.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(name IN ITEMS boost fmt kainjow nlohmann xxhash.h)
  file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
foreach(target IN ITEMS Boost::headers nlohmann_json::nlohmann_json)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${headers})
endforeach()
set(FMT_INCLUDE_DIR ${headers})
set(MUSTACHE_INCLUDE_DIR ${headers})
set(XXHASH_INCLUDE_DIR ${headers})

enable_language(C)
add_compile_options(-fwasm-exceptions -sSUPPORT_LONGJMP=wasm -DBOOST_ASIO_DISABLE_THREADS)
add_link_options(-fwasm-exceptions -sSUPPORT_LONGJMP=wasm)

include(${CMAKE_CURRENT_LIST_DIR}/libraries_from_source.cmake)

set(LUA_INCLUDE_DIR ${IDEMSIM_LIBRARY_SOURCES}/lua/src)
set(LUA_LIBRARIES lua)
file(GLOB lua_sources ${LUA_INCLUDE_DIR}/*.c)
list(FILTER lua_sources EXCLUDE REGEX "/luac?[.]c$")
add_library(lua STATIC ${lua_sources})
target_compile_options(lua PRIVATE -w -O2)

add_library(sqlite STATIC ${IDEMSIM_LIBRARY_SOURCES}/sqlite/sqlite3.c)
target_compile_options(sqlite PRIVATE -w -O2)
target_compile_definitions(sqlite PRIVATE SQLITE_THREADSAFE=0 SQLITE_OMIT_LOAD_EXTENSION)
target_include_directories(sqlite SYSTEM INTERFACE ${IDEMSIM_LIBRARY_SOURCES}/sqlite)
add_library(SQLite::SQLite3 ALIAS sqlite)
