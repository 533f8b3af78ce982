idemsim_library(cli PUBLIC idemsim_sdk PRIVATE Boost::program_options)
idemsim_embed(idemsim_cli cli starters starters/handler.lua starters/reference.lua
  starters/scenario.json)
target_compile_definitions(idemsim_cli PRIVATE IDEMSIM_VERSION="${PROJECT_VERSION}")

add_executable(idemsim main.cpp)
target_link_libraries(idemsim PRIVATE idemsim_cli)
set_target_properties(idemsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
