idemsim_add_folder(idemsim_simulator)

file(GLOB worlds CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} worlds/*.json)
idemsim_embed(idemsim_simulator harness world_files ${worlds})
