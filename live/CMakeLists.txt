idemsim_library(live PUBLIC idemsim_story PostgreSQL::PostgreSQL
  PRIVATE nlohmann_json::nlohmann_json ${RDKAFKA_LIBRARY})
target_compile_definitions(idemsim_live PRIVATE BOOST_PROCESS_USE_STD_FS)
idemsim_embed(idemsim_live live broker_files servers/broker/pom.xml)
