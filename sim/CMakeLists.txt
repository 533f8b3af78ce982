idemsim_library(sim PUBLIC idemsim_base)
target_include_directories(idemsim_sim SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_options(idemsim_sim PRIVATE $<$<CONFIG:Release>:-O3>)
