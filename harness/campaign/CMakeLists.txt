idemsim_library(campaign PUBLIC idemsim_search PRIVATE nlohmann_json::nlohmann_json SQLite::SQLite3)
target_compile_definitions(idemsim_campaign PRIVATE IDEMSIM_VERSION="${PROJECT_VERSION}")
