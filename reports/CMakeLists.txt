idemsim_library(reports
  PUBLIC idemsim_harness nlohmann_json::nlohmann_json
  PRIVATE pugixml::pugixml SQLite::SQLite3)
idemsim_embed(idemsim_reports reports pages
  pages/frame.html pages/comparison.html pages/sweep.html pages/run.html pages/lessons.html
  pages/drawing.css pages/style.css pages/story.js)
target_include_directories(idemsim_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
