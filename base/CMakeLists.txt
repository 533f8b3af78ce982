idemsim_add_folder(idemsim_simulator PUBLIC fmt::fmt Threads::Threads)

# g++ 13 reports writes past a buffer inside fmt 9's formatting of floating-point numbers. They are
# on a path that is never taken.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^13[.]")
  target_compile_options(idemsim_simulator PRIVATE -Wno-array-bounds -Wno-stringop-overflow)
endif()
