#include "program/command_line.h"

#include <CLI/CLI.hpp>
#include <cmath>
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

void add_checkpoint_options(CLI::App& app, Options& options) {
  const std::map<std::string, double> millis{{"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 3.6e6}};
  const auto path = [](const std::string& given) { return given.empty() ? "the path is empty" : ""; };
  app.option_defaults()->group("Checkpoints");
  app.add_option("--checkpoint-dir", options.checkpoint.dir, "Checkpoint into this folder, and resume from its newest")
      ->check(path)
      ->type_name("DIR");
  app.add_option_function<double>(
         "--checkpoint-interval", [&](double length) { options.checkpoint.interval = Duration(std::llround(length)); },
         "Such as 500ms, 1s or 5min (default: 10s)")
      ->transform(CLI::AsNumberWithUnit(millis, CLI::AsNumberWithUnit::UNIT_REQUIRED).description(""))
      ->check([](const std::string& length) {
        return std::stod(length) >= 1 && std::stod(length) <= 3e10 ? "" : "give a time from 1ms to 8000h";
      })
      ->type_name("TIME");
  app.add_option("--checkpoints-kept", options.checkpoint.kept, "How many stay in the folder (default: 3)")
      ->check(CLI::Range(1, 1'000'000).description(""));
  app.add_option("--restore", options.restore.path,
                 "Start from a savepoint or checkpoint, unless this run has a newer one")
      ->check(path)
      ->type_name("PATH");
  app.add_flag("--check-restore", options.restore.check, "Try the restore, touch no sink, and exit");
  app.add_option("--drop-state", options.restore.drop, "Leave the saved state with this id behind")
      ->allow_extra_args(false)
      ->type_name("ID");
  app.add_flag("--force-restore", options.restore.force,
               "Go on after a drained stop, with copied inputs, or without a checkpoint's files");
  app.add_option("--savepoint-dir", options.savepoint_dir, "Put a savepoint here on SIGUSR1, SIGTERM and Ctrl-C")
      ->check(path)
      ->type_name("DIR");
  app.add_flag("--drain", options.drain, "On SIGTERM and Ctrl-C, fire all windows and timers before stopping");
}

}  // namespace

std::optional<int> read_command_line(int argc, char** argv, Program& program) {
  const std::string name = program_name(argc, argv);
  CLI::App app(program.about, name);
  for (const Flag& flag : program.flags) add_flag(app, flag);
  add_engine_options(app, program.options);
  bool verbose = false;
  app.add_flag("--verbose", verbose, "Log each job's start, checkpoints and end");
  add_checkpoint_options(app, program.options);
  try {
    app.parse(argc, argv);
    if (app.count("--checkpoint-interval") > 0 && program.options.checkpoint.dir.empty())
      throw CLI::RequiresError("--checkpoint-interval", "--checkpoint-dir");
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
