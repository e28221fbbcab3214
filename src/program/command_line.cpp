#include "program/command_line.h"

#include <CLI/CLI.hpp>
#include <limits>
#include <map>

#include "program/report.h"

namespace weir::detail {
namespace {

void add_flag(CLI::App& app, const Flag& flag) {
  CLI::Option* option = std::visit(
      [&]<class T>(T* value) {
        if constexpr (std::same_as<T, bool>) {
          return app.add_flag(flag.name, *value, flag.help);
        } else {
          return app.add_option(flag.name, *value, flag.help);
        }
      },
      flag.value);
  if (flag.required) {
    option->required();
  } else {
    option->capture_default_str();
  }
}

/// A check that accepts only the names of `choices`, and stores the value of the one given.
template <class Value, class Target>
CLI::Validator one_of(const std::vector<std::pair<std::string, Value>>& choices, Target& target) {
  const std::string names = CLI::detail::join(choices, [](const auto& choice) { return choice.first; }, "|");
  return {[=, &target](const std::string& given) {
            const auto found = std::ranges::find(choices, given, &std::pair<std::string, Value>::first);
            if (found == choices.end()) return given + " is not one of " + names;
            target = found->second;
            return std::string();
          },
          ""};
}

std::string plausible_budget(const std::string& bytes) {
  const auto size = std::stoull(bytes);
  return size >= 1ULL << 20 && size <= 1ULL << 50 ? "" : "give a size from 1MiB to 1PiB, with its unit";
}

void add_engine_options(CLI::App& app, Options& options) {
  const auto positive = CLI::Range(1, std::numeric_limits<int>::max()).description("");
  app.option_defaults()->group("Engine");
  app.add_option("--parallelism", options.parallelism,
                 "Default partitions and subtasks (default: the number of threads)")
      ->check(positive);
  app.add_option("--threads", options.threads, "Threads that run batch tasks (default: the usable cores)")
      ->check(positive);
  app.add_option("--memory", options.memory, "The memory budget, such as 512MiB (default: 60% of the usable memory)")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->check(plausible_budget)
      ->type_name("SIZE");
  app.add_option("--temp-dir", options.temp_dir, "Where data beyond the budget goes (default: $TMPDIR or /tmp)")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
  app.add_option("--mode", "How a Stream job runs: streaming (the default), batch or automatic")
      ->type_name("MODE")
      ->check(one_of<Mode>({{"streaming", Mode::streaming}, {"batch", Mode::batch}, {"automatic", Mode::automatic}},
                           options.mode));
  using enum ExplainFormat;
  app.add_flag("--explain{text}")
      ->description("Print the first job's plan and exit; or =json, =dot, =trace")
      ->check(one_of<ExplainFormat>({{"text", text}, {"json", json}, {"dot", dot}, {"trace", trace}}, options.explain));
}

}  // namespace

std::optional<int> read_command_line(int argc, char** argv, Program& program) {
  const std::string name = program_name(argc, argv);
  CLI::App app(program.about, name);
  for (const Flag& flag : program.flags) add_flag(app, flag);
  add_engine_options(app, program.options);
  bool verbose = false;
  app.add_flag("--verbose", verbose, "Log each job's start and end");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    report(name, std::string(error.what()) + " (see --help)");
    return 2;
  }
  if (!program.options.logger) {
    program.options.logger = [=](LogLevel level, std::string_view message) {
      if (verbose || level == LogLevel::warning) report(name, message);
    };
  }
  return std::nullopt;
}

}  // namespace weir::detail
