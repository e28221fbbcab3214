// Sorts lines of text.
#include <weir/weir.h>

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{"Sorts lines by their first ten bytes, through the output's parts in name order.",
                              {weir::required_flag("--input", input, "A text file, or a folder of them"),
                               weir::required_flag("--output", output, "A new folder for the sorted lines")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.text_file(input).sort_by([](std::string_view line) { return line.substr(0, 10); }).write_text(output);
  });
}
