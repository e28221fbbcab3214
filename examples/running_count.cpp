// Keeps a count for each word in keyed state, as a streaming job.
#include <weir/weir.h>

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{"Writes word,n whenever a word's count n reaches a multiple of 1000.",
                              {weir::required_flag("--input", input, "A text file, or a folder of them"),
                               weir::required_flag("--output", output, "A new folder for the milestones")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.text_stream(input)
        .flat_map([](std::string_view line) { return weir::words(line, " \t"); })
        .key_by([](const weir::Text& word) { return word; })
        .flat_map(weir::with_state<long>([](const weir::Text& word, long& count, weir::Emitter<std::string>& out) {
          if (++count % 1000 == 0) out(std::format("{},{}", word, count));
        }))
        .write_text(output);
    ctx.execute("Running count");
  });
}
