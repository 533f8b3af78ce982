add_library(idemsim_cli STATIC)
idemsim_add_folder(idemsim_cli PUBLIC idemsim_sdk PRIVATE Boost::program_options)
idemsim_optimise_lightly(idemsim_cli)
idemsim_embed(idemsim_cli cli starters starters/handler.lua starters/reference.lua starters/settings.lua
  starters/scenario.json starters/starter.service.json starters/service.schema.json)

add_executable(idemsim main.cpp)
target_link_libraries(idemsim PRIVATE idemsim_allocator idemsim_cli)
set_target_properties(idemsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(IDEMSIM_LIVE)
  target_link_libraries(idemsim_cli PRIVATE idemsim_live)
  target_compile_definitions(idemsim_cli PRIVATE IDEMSIM_LIVE)
endif()
