idemsim_library(cli PUBLIC idemsim_sdk PRIVATE Boost::program_options)
target_compile_definitions(idemsim_cli PRIVATE IDEMSIM_VERSION="${PROJECT_VERSION}")

add_executable(idemsim main.cpp)
target_link_libraries(idemsim PRIVATE idemsim_cli)
set_target_properties(idemsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
