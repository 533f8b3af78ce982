# Each folder is a library that links only those before it. scripts/check-layers checks the includes.
add_subdirectory(spec)
add_subdirectory(format)
add_subdirectory(config)
add_subdirectory(engine)
add_subdirectory(search)
add_subdirectory(campaign)

add_library(idemsim_harness INTERFACE)
target_link_libraries(idemsim_harness INTERFACE idemsim_campaign idemsim_config)
