#include "cli/guidance.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "values/nearest.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

struct Guide {
  std::string_view command, page;
  std::array<std::string_view, 2> examples;
};

constexpr auto kGuides = std::to_array<Guide>({
    {"deltamatch", "tutorial", {"replay examples/day.csv", "serve --demo"}},
    {"replay",
     "command",
     {"replay examples/day.csv --print positions", "replay examples/day.csv --store book"}},
    {"show",
     "store",
     {"show positions --store book", "show unmatched --store book --symbol AAPL --version 3"}},
    {"explain", "store", {"explain t2 --store book"}},
    {"diff", "desk", {"diff --since 3 --store book"}},
    {"report",
     "reports",
     {"report pnl --store book --marks examples/marks.csv --by symbol",
      "report gains examples/day.csv --from 2026-03-01 --to 2026-03-31"}},
    {"statement",
     "desk",
     {"statement examples/north.csv --counterparty north --config examples/desk.toml --store book"}},
    {"breaks", "desk", {"breaks list --store book", "breaks accept 4 --store book --dry-run"}},
    {"sign-off", "desk", {"sign-off 2026-03-02 --store book --reason 'the fee is being checked'"}},
    {"roll", "store", {"roll --store book"}},
    {"verify", "operations", {"verify --store book"}},
    {"vacuum", "store", {"vacuum --store book --dry-run"}},
    {"restore", "operations", {"restore --store book --version 5 --to backup"}},
    {"reconcile", "reconciliation", {"reconcile examples/day.csv examples/broker.csv --out breaks"}},
    {"inspect", "files", {"inspect examples/broker.csv"}},
    {"serve", "server", {"serve --demo", "serve --store book --follow incoming/"}},
    {"token", "server", {"token operations --role writer --tokens tokens.txt"}},
    {"follow", "consumers", {"follow http://127.0.0.1:7400 --account DESK"}},
    {"cluster", "cluster", {"cluster init --nats nats://127.0.0.1:4222 --partitions 2"}},
    {"cluster init", "cluster", {"cluster init --nats nats://127.0.0.1:4222 --partitions 2"}},
    {"cluster roll", "cluster", {"cluster roll --nats nats://127.0.0.1:4222"}},
    {"cluster vacuum", "cluster", {"cluster vacuum --nats nats://127.0.0.1:4222"}},
    {"completion", "command", {"completion bash >> ~/.bashrc"}},
});

/// Option groups are subcommands too, which have no name.
std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands(
      [](const CLI::App* one) { return !one->get_name().empty() && !one->get_group().empty(); });
}

std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  std::vector<const CLI::Option*> options = command.get_options();
  for (const CLI::App* group :
       command.get_subcommands([](const CLI::App* one) { return one->get_name().empty(); }))
    std::ranges::copy(group->get_options(), std::back_inserter(options));
  return options;
}

std::vector<std::string> flags_of(const CLI::App& command) {
  std::set<std::string> names;
  for (const CLI::Option* option : options_of(command)) {
    for (const std::string& name : option->get_lnames()) names.insert("--" + name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> names_of(const std::vector<const CLI::App*>& commands) {
  std::vector<std::string> names;
  std::ranges::transform(commands, std::back_inserter(names), &CLI::App::get_name);
  return names;
}

/// The parser tells a closed set of values only as text, in braces.
std::vector<std::string> choices_in(const std::string& text) {
  const std::size_t open = text.rfind('{');
  if (open == std::string::npos) return {};
  return absl::StrSplit(text.substr(open + 1, text.rfind('}') - open - 1), ',');
}

void add_example(CLI::App& command, const std::string& name) {
  const Guide* guide = std::ranges::find(kGuides, name, &Guide::command);
  if (guide == kGuides.end()) return;
  std::string text = guide->examples[1].empty() ? "Example:\n" : "Examples:\n";
  for (const std::string_view example : guide->examples)
    text += example.empty() ? "" : fmt::format("  deltamatch {}\n", example);
  command.footer(text + fmt::format("\nThe manual has more, in docs/{}.md.\nExit status: 0 all is well; 1 "
                                    "finished, with rejected rows, "
                                    "pending edits, breaks or missing prices; 2 could not run.",
                                    guide->page));
}

}  // namespace

void add_examples(CLI::App& app) {
  add_example(app, app.get_name());
  for (CLI::App* command : app.get_subcommands({})) {
    add_example(*command, command->get_name());
    for (CLI::App* inner : command->get_subcommands({}))
      add_example(*inner, command->get_name() + ' ' + inner->get_name());
  }
}

std::string explain_mistake(const CLI::App* app, const CLI::Error& error) {
  std::string command = app->get_name();
  for (; !app->get_subcommands().empty() && !app->get_subcommands().front()->get_name().empty();
       command += ' ' + app->get_name())
    app = app->get_subcommands().front();
  std::string message = printable(error.what());
  if (const std::size_t end = message.rfind(" not in {"); end != std::string::npos) {
    const std::size_t start = message.find(": ") + 2;
    message += did_you_mean(message.substr(start, end - start), choices_in(message));
  }
  // A mistyped flag is the likelier cause of any other complaint, such as that a required one is missing.
  for (const std::string& word : app->remaining()) {
    const bool is_flag = word.starts_with('-');
    const std::string name = word.substr(0, word.find('='));
    const std::string hint = did_you_mean(name, is_flag ? flags_of(*app) : names_of(commands_of(*app)));
    if (hint.empty() && !is_flag) continue;
    message =
        fmt::format("{} is not a {} of `{}`{}", printable(name), is_flag ? "flag" : "command", command, hint);
    break;
  }
  return fmt::format("{}\nRun `{} --help` for its flags and an example.\n", message, command);
}

std::vector<std::string> completions(const CLI::App& app, std::span<const std::string> words) {
  if (words.empty()) return {};
  const CLI::App* command = &app;
  const CLI::Option* waiting = nullptr;
  std::size_t arguments = 0;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (std::exchange(waiting, nullptr) != nullptr) continue;
    const auto inner = commands_of(*command);
    const auto options = options_of(*command);
    if (const auto named = std::ranges::find(inner, word, &CLI::App::get_name); named != inner.end()) {
      command = *named;
    } else if (word.starts_with("--")) {
      const auto flag =
          std::ranges::find_if(options, [&](const CLI::Option* one) { return one->check_name(word); });
      waiting = flag != options.end() && (*flag)->get_items_expected_min() > 0 ? *flag : nullptr;
    } else {
      ++arguments;
    }
  }
  const auto positionals = command->get_options([](const CLI::Option* one) { return one->get_positional(); });
  const bool is_flag = words.back().starts_with('-');
  if (waiting == nullptr && !is_flag && arguments < positionals.size()) waiting = positionals[arguments];
  std::vector<std::string> choices = waiting != nullptr ? choices_in(waiting->get_type_name())
                                     : is_flag          ? flags_of(*command)
                                                        : names_of(commands_of(*command));
  std::erase_if(choices, [&](const std::string& choice) { return !choice.starts_with(words.back()); });
  return choices;
}

std::string_view completion_script(std::string_view shell) {
  if (shell == "fish")
    return R"(complete -c deltamatch -a '(deltamatch complete-words (commandline -opc)[2..] (commandline -ct))'
)";
  if (shell == "zsh")
    return R"script(_deltamatch() {
  local -a choices=(${(f)"$(deltamatch complete-words "${(@)words[2,CURRENT]}")"})
  if (($#choices)); then compadd -a choices; else _files; fi
}
compdef _deltamatch deltamatch
)script";
  return R"(_deltamatch() { mapfile -t COMPREPLY < <(deltamatch complete-words "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _deltamatch deltamatch
)";
}

}  // namespace deltamatch
