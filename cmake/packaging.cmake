include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/deltamatch)
install(TARGETS deltamatch EXPORT deltamatch-targets)
install(EXPORT deltamatch-targets NAMESPACE deltamatch:: DESTINATION ${config_folder})
write_basic_package_version_file(deltamatch-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/deltamatch-config.cmake cmake/plain-libraries.cmake ${PROJECT_BINARY_DIR}/deltamatch-config-version.cmake
  DESTINATION ${config_folder})
install(DIRECTORY include/deltamatch TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
# The docs link to these for the names of columns.
install(DIRECTORY feeds/profiles DESTINATION ${CMAKE_INSTALL_DOCDIR}/feeds)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME deltamatch)
# The service names the package's own paths, so a plain install leaves it out.
install(FILES packaging/deltamatch.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES packaging/serve.toml DESTINATION /etc/deltamatch COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The deltamatch maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, tzdata")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};deltamatch;ALL;/;${PROJECT_BINARY_DIR};deltamatch;service;/")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(control conffiles postinst prerm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/${control})
endforeach()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libabsl-dev, libboost-json1.81-dev, libfmt-dev, libpugixml-dev, libre2-dev, libsimdjson-dev, libssl-dev, libtomlplusplus-dev, libutf8proc-dev, libxlsxwriter-dev, libzip-dev, libzstd-dev, zlib1g-dev")
include(CPack)
