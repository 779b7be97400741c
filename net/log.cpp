#include "net/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "values/text.hpp"

namespace deltamatch {
namespace {

void log(spdlog::level::level_enum level, std::string_view message) {
  static const auto kLogger = [] {
    auto logger = spdlog::stderr_logger_mt("deltamatch");
    logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
    return logger;
  }();
  kLogger->log(level, spdlog::string_view_t(printable(message)));
}

}  // namespace

void log_info(std::string_view message) {
  log(spdlog::level::info, message);
}

void log_warning(std::string_view message) {
  log(spdlog::level::warn, message);
}

void log_error(std::string_view message) {
  log(spdlog::level::err, message);
}

}  // namespace deltamatch
