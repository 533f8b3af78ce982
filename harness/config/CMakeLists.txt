idemsim_library(config PUBLIC idemsim_format PRIVATE idemsim_scenarios nlohmann_json::nlohmann_json yaml-cpp)
