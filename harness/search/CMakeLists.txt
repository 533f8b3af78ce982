idemsim_library(search PUBLIC idemsim_engine)

file(GLOB worlds CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} worlds/*.json)
idemsim_embed(idemsim_search harness world_files ${worlds})
