#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

/// The flags that several commands have.
namespace deltamatch {

CLI::Validator whole_number();
CLI::IsMember is_table(std::size_t among_first = kTables.size());

void add_common_flags(CLI::App& command, Flags& flags);
/// With a `side`, as `ours`, they are for that side alone.
void add_input_flags(CLI::App& command, ReadOptions& input, const std::string& side = {});
void add_client_flags(CLI::App& command, Flags& flags);
void add_stream_flag(CLI::App& command, Flags& flags);
void add_nats_flags(CLI::App& command, Flags& flags);
void add_method_flag(CLI::App& command, Flags& flags);
void add_write_flags(CLI::App& command, Flags& flags);
void add_when_flags(CLI::App& command, Flags& flags);

}  // namespace deltamatch
