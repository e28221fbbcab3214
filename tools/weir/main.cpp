// The `weir` command.

#include <CLI/CLI.hpp>
#include <cstdio>
#include <string>

#include "state.h"

int main(int argc, char** argv) {
  CLI::App app("Tools for Weir's jobs.", "weir");
  app.require_subcommand(1);

  weir::tool::StateRequest request;
  CLI::App* state = app.add_subcommand("state", "List the operators, schemas and sizes of a savepoint or checkpoint");
  state->add_option("path", request.path, "A savepoint, a checkpoint, or a checkpoint folder for its newest")
      ->required();
  state->add_flag("--entries", request.entries, "Print the entries instead, as JSON lines");
  state->add_option("--operator", request.operator_id, "Only the state with this id")->type_name("ID");

  try {
    app.parse(argc, argv);
    weir::tool::show_state(request);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir: %s\n", error.what());
    return 1;
  }
}
