#pragma once

#include "cli/shared_flags.hpp"

namespace deltamatch {

using Commands = std::vector<std::pair<const CLI::App*, ExitCode (*)(const Flags&)>>;

/// Gives `app` every command and its flags, which parsing then puts in `flags`.
Commands add_commands(CLI::App& app, Flags& flags);

}  // namespace deltamatch
