find_package(PkgConfig REQUIRED)
# Its own CMake file names a static library that Debian leaves out.
pkg_check_modules(NATS REQUIRED IMPORTED_TARGET GLOBAL libnats)

deltamatch_folder(cluster COMMAND_ONLY USES values system config net CALLS live LINKS absl::strings fmt::fmt PkgConfig::NATS ZLIB::ZLIB)
