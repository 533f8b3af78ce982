idemsim_library(live PUBLIC idemsim_sdk PostgreSQL::PostgreSQL PRIVATE ${RDKAFKA_LIBRARY})
target_compile_definitions(idemsim_live PRIVATE BOOST_PROCESS_USE_STD_FS)
idemsim_embed(idemsim_live live broker_files servers/broker/pom.xml)
