idemsim_add_folder(idemsim_sdk PUBLIC nlohmann_json::nlohmann_json PRIVATE pugixml::pugixml)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} html/pages/*)
idemsim_embed(idemsim_sdk reports pages ${pages})
target_include_directories(idemsim_sdk SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
