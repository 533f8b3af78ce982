idemsim_library(reports
  PUBLIC idemsim_harness nlohmann_json::nlohmann_json
  PRIVATE pugixml::pugixml SQLite::SQLite3)
idemsim_embed(idemsim_reports reports pages
  html/pages/frame.html html/pages/comparison.html html/pages/sweep.html html/pages/run.html html/pages/lessons.html
  html/pages/drawing.css html/pages/style.css html/pages/story.js)
target_include_directories(idemsim_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
