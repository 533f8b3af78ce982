idemsim_add_folder(idemsim_sdk PRIVATE SQLite::SQLite3)
target_compile_definitions(idemsim_sdk PRIVATE IDEMSIM_VERSION="${PROJECT_VERSION}")

# The id is also written now, because the linter needs the file before anything is built.
set(build_id_source ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
set(write_build_id ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_id_source}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/build_id.cmake)
execute_process(COMMAND ${write_build_id} COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(idemsim_build_id COMMAND ${write_build_id} BYPRODUCTS ${build_id_source}
                  COMMENT "Hashing the sources" VERBATIM)
target_sources(idemsim_sdk PRIVATE ${build_id_source})
add_dependencies(idemsim_sdk idemsim_build_id)
