include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/deltamatch)
install(TARGETS deltamatch EXPORT deltamatch-targets)
install(EXPORT deltamatch-targets NAMESPACE deltamatch:: DESTINATION ${config_folder})
write_basic_package_version_file(deltamatch-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/deltamatch-config.cmake ${PROJECT_BINARY_DIR}/deltamatch-config-version.cmake
  DESTINATION ${config_folder})
install(DIRECTORY include/deltamatch TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The deltamatch maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libabsl-dev, libfmt-dev, libsimdjson-dev, libtomlplusplus-dev, libzstd-dev, zlib1g-dev")
include(CPack)
