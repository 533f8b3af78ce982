idemsim_library(reports PUBLIC idemsim_harness PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
