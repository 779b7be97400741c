find_package(Boost 1.81 REQUIRED COMPONENTS json url)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)

deltamatch_folder(net COMMAND_ONLY USES values system config LINKS absl::strings Boost::json Boost::url fmt::fmt OpenSSL::SSL spdlog::spdlog)
