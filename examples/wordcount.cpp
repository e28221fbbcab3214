// Counts the words of text files, as a batch job.
#include <weir/weir.h>

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{"Writes word,count for each word of the input.",
                              {weir::required_flag("--input", input, "A text file, or a folder of them"),
                               weir::required_flag("--output", output, "A new folder for the counts")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.text_file(input)
        .flat_map([](std::string_view line) { return weir::words(line, " \t"); })
        .map([](const weir::Text& word) { return std::pair(word, 1L); })
        .reduce_by_key(std::plus{})
        .map([](const auto& entry) { return std::format("{},{}", entry.first, entry.second); })
        .write_text(output);
  });
}
