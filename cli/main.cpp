#include <csignal>
#include <iostream>

#include "cli/guidance.hpp"
#include "cli/syntax.hpp"

namespace deltamatch {
namespace {

int run(int argc, char** argv) {
  CLI::App app(
      "Keeps a book of trades: matches them into lots, reconciles them with brokers, and reports P&L.",
      "deltamatch");
  app.set_version_flag("--version", "deltamatch " DELTAMATCH_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message(explain_mistake);
  Flags flags;
  const Commands commands = add_commands(app, flags);
  std::string shell;
  app.add_subcommand("completion", "Print the script with which a shell completes these commands")
      ->add_option("shell", shell)
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  add_examples(app);
  // The scripts call this with words that are half typed, so it cannot be a command that is parsed.
  if (argc > 1 && std::string_view(argv[1]) == "complete-words") {
    for (const std::string& word : completions(app, std::vector<std::string>(argv + 2, argv + argc)))
      std::cout << word << '\n';
    return kAllWell;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAllWell : kCouldNotRun;
  }
  for (const auto& [command, action] : commands) {
    if (command->parsed()) return action(flags);
  }
  if (!shell.empty()) return std::cout << completion_script(shell) << std::flush ? kAllWell : kCouldNotRun;
  std::cerr << app.help();
  return kCouldNotRun;
}

}  // namespace
}  // namespace deltamatch

int main(int argc, char** argv) {
  // Past a limit on file size, a write should fail like any other, and the drafts be removed.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return deltamatch::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "deltamatch: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "deltamatch: " << error.what() << '\n';
  }
  return deltamatch::kCouldNotRun;
}
