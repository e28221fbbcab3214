// Prints a running count for every word that a TCP server sends. Try it with `nc -l 9000`.
#include <weir/weir.h>

namespace {

struct WordWithCount {
  std::string word;
  long count;
};

void split_words(std::string_view line, weir::Emitter<WordWithCount>& out) {
  for (const std::string_view word : weir::words(line)) out({std::string(word), 1});
}

void add_to_total(const WordWithCount& next, long& total, weir::Emitter<WordWithCount>& out) {
  total += next.count;
  out({next.word, total});
}

}  // namespace

int main(int argc, char** argv) {
  std::string host = "localhost";
  int port = 9000;
  const weir::Program program{"Prints (word,count) for every word that a TCP server sends.",
                              {weir::optional_flag("--host", host, "The server's name or address"),
                               weir::optional_flag("--port", port, "The server's port")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    // clang-format off
    ctx.socket_text(host, port, "\n").name("source")
        .flat_map(split_words).parallelism(3).name("FlatMapSplit")
        .key_by(&WordWithCount::word)
        .flat_map(weir::with_state<long>(add_to_total)).parallelism(3).name("FlatMapCount")
        .sink([](const WordWithCount& total) { weir::print_line(total); }).parallelism(1).name("SinkFunction");
    // clang-format on
    ctx.execute("Socket WordCount");
  });
}
