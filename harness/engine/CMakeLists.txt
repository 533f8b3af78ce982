idemsim_library(engine PUBLIC idemsim_format)
# The checkers are compiled apart from the judge, so that a test can link a blind one ahead of them.
file(GLOB checkers judge/*_checker.cpp)
set_source_files_properties(${checkers} PROPERTIES UNITY_GROUP UnifiedSourceOfCheckers)
