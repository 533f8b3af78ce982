# The main scenarios, in the order in which `list` and `compare` show them. Those in the folders
# below are built in too.
set(names
  baseline scale-out-before-commit scale-out-with-defaults crash-after-charge crash-before-charge
  commit-timeout slow-batch zombie-consumer gateway-timeout redis-outage redis-data-loss ttl-expiry
  manual-replay producer-resend poison-pill)
list(TRANSFORM names APPEND .json OUTPUT_VARIABLE paths)
file(GLOB further CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.json)

set(ENTRIES "")
foreach(path IN LISTS paths further)
  cmake_path(GET path STEM name)
  cmake_path(GET path PARENT_PATH folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND ENTRIES "{\"${name}\", \"${folder}\", R\"scenario(${text})scenario\"},\n")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)

add_library(idemsim_scenarios STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(idemsim_scenarios PUBLIC ${PROJECT_SOURCE_DIR})
