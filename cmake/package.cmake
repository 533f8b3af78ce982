# What `cmake --install` and `cpack` give: the program, the schema, the manual and the library.
# scripts/package makes the tarball from the component `program`, which leaves the library out.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/idemsim)
set_target_properties(idemsim_sdk PROPERTIES EXPORT_NAME idemsim)
install(TARGETS idemsim COMPONENT program)
install(TARGETS idemsim_sdk idemsim_simulator idemsim_api
        EXPORT idemsim ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/idemsim)
install(EXPORT idemsim NAMESPACE idemsim:: FILE idemsim-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(idemsim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/idemsim-config.cmake ${PROJECT_BINARY_DIR}/idemsim-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY include/idemsim TYPE INCLUDE)
install(FILES scenarios/scenario.schema.json cli/starters/service.schema.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/idemsim COMPONENT program)
install(FILES README.md TYPE DOC COMPONENT program)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS COMPONENT program
        PATTERN build EXCLUDE PATTERN target EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The idemsim developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds double charges and lost orders in Kafka consumers")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A deterministic simulator of Kafka, Redis, a database and a payment gateway,\nwith fault injection and search.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The program needs none of these. A project that links the library does.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev, libfmt-dev, nlohmann-json3-dev, \
libsqlite3-dev, libyaml-cpp-dev, liblua5.4-dev, libpugixml-dev")
if(IDEMSIM_LIVE)
  # Only `idemsim live` needs these. A recommendation would install and start two servers.
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS
         ", default-jdk-headless, maven, redis-server, postgresql")
endif()
set(CPACK_STRIP_FILES ON)
include(CPack)
