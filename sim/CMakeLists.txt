idemsim_library(sim PUBLIC idemsim_api)
target_include_directories(idemsim_sim SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
# As one unit, so that the event queue is inlined into the calls that use it.
set_target_properties(idemsim_sim PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(idemsim_sim PRIVATE $<$<CONFIG:Release>:-O3>)
