#pragma once

#include <CLI/CLI.hpp>
#include <span>

/// What helps a person to type a command: examples, suggestions and completion.
namespace deltamatch {

/// Ends each command's help with examples, and its page of the manual.
void add_examples(CLI::App& app);

/// The parser's own message, and what was probably meant.
std::string explain_mistake(const CLI::App* app, const CLI::Error& error);

/// What the last of `words` could be. Nothing means that it is a file.
std::vector<std::string> completions(const CLI::App& app, std::span<const std::string> words);
std::string_view completion_script(std::string_view shell);

}  // namespace deltamatch
