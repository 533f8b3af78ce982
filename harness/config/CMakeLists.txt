idemsim_library(config PUBLIC idemsim_format PRIVATE nlohmann_json::nlohmann_json yaml-cpp)
