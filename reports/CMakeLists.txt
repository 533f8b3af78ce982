idemsim_library(reports
  PUBLIC idemsim_studies nlohmann_json::nlohmann_json
  PRIVATE pugixml::pugixml)

# story/ is a library of its own, because the studies use it and the other reports use the studies.
add_subdirectory(story)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} html/pages/*)
idemsim_embed(idemsim_reports reports pages ${pages})
target_include_directories(idemsim_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
