# The native build has this program too, so that the tests and the linter cover it.
file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main[.]cpp$")
add_library(idemsim_playground STATIC)
target_link_libraries(idemsim_playground PUBLIC idemsim_sdk)
idemsim_add_sources(idemsim_playground ${sources})
idemsim_embed(idemsim_playground playground starters
  ../cli/starters/handler.lua ../cli/starters/reference.lua ../cli/starters/settings.lua)

add_executable(idemsim_engine_program engine/main.cpp)
target_link_libraries(idemsim_engine_program PRIVATE idemsim_playground)
set_target_properties(idemsim_engine_program PROPERTIES OUTPUT_NAME engine)
if(EMSCRIPTEN)
  # The Binaryen in conda-forge's package cannot link at -O2.
  target_link_options(idemsim_engine_program PRIVATE -O1 -Wl,--strip-all
    -sMODULARIZE -sEXPORT_NAME=createEngine -sENVIRONMENT=worker -sINVOKE_RUN=0
    -sEXPORTED_RUNTIME_METHODS=FS,callMain -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB)
endif()
