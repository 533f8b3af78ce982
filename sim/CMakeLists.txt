idemsim_library(sim PUBLIC idemsim_api)
target_include_directories(idemsim_sim SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
