# The built-in scenarios, in the order in which `list` and `compare` show them.
set(names
  baseline scale-out-before-commit scale-out-with-defaults crash-after-charge crash-before-charge
  commit-timeout slow-batch zombie-consumer gateway-timeout redis-outage redis-data-loss ttl-expiry
  manual-replay producer-resend poison-pill)

set(ENTRIES "")
foreach(name IN LISTS names)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.json)
  file(READ ${name}.json text)
  string(APPEND ENTRIES "{\"${name}\", R\"scenario(${text})scenario\"},\n")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)

add_library(idemsim_scenarios STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(idemsim_scenarios PUBLIC ${PROJECT_SOURCE_DIR})
