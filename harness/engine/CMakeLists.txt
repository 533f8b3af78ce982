idemsim_library(engine PUBLIC idemsim_format)
# Each checker is an object file of its own, so that a test can link a blind one in its place.
file(GLOB checkers judge/*_checker.cpp)
set_source_files_properties(${checkers} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
