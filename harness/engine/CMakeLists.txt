idemsim_add_folder(idemsim_simulator)
# The checkers are compiled apart from the judge, so that a test can link a blind one ahead of them.
if(IDEMSIM_DEVELOPER)
  file(GLOB checkers judge/*_checker.cpp)
  set_source_files_properties(${checkers} TARGET_DIRECTORY idemsim_simulator
                              PROPERTIES UNITY_GROUP UnifiedSource_harness_engine_checkers)
endif()
