#include "weir/main.h"

#include "base/errors.h"
#include "program/command_line.h"
#include "program/report.h"
#include "program/signals.h"
#include "weir/context.h"

namespace weir {
namespace {

void run(Options options, const std::function<void(Context&)>& body) {
  Context context(std::move(options));
  const Options& set = context.options();
  const bool saves_state = !set.checkpoint.dir.empty() || !set.savepoint_dir.empty() || set.drain;
  const auto save = [&] {
    try {
      if (!context.take_savepoints()) detail::fail("no streaming job is running");
    } catch (const Error& error) {
      set.logger(LogLevel::warning, detail::concat("no savepoint was taken: ", error.what()));
    }
  };
  const detail::SignalWatch signals([&] { return context.suspend(); }, save,
                                    std::chrono::seconds(saves_state ? 300 : 3));
  try {
    body(context);
  } catch (const Explained& explained) {
    detail::print_lines(explained.plan);
  }
  // What the program printed must have arrived before it claims success.
  detail::print_lines("");
}

}  // namespace

int main(int argc, char** argv, Program program, const std::function<void(Context&)>& body) {
  int status = 0;
  try {
    if (const auto early = detail::read_command_line(argc, argv, program)) return *early;
    run(std::move(program.options), body);
  } catch (...) {
    const std::exception_ptr failure = std::current_exception();
    detail::report(detail::program_name(argc, argv), detail::describe(failure));
    // A stop that has failed to save its state must not look like one that has not.
    if (!detail::caused_by<Cancelled>(failure) && !detail::caused_by<Suspended>(failure)) return 1;
    status = 1;
  }
  const int signal = detail::SignalWatch::caught();
  return signal ? 128 + signal : status;
}

}  // namespace weir
