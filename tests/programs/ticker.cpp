// Writes the numbers up to 100,000, by way of keyed state, and says when it has begun.

#include <weir/weir.h>

#include <cstdio>
#include <mutex>
#include <thread>

namespace {

struct Count {
  long seen = 0;
};

}  // namespace

int main(int argc, char** argv) {
  std::string output;
  bool quickly = false;
  std::once_flag begun;
  const weir::Program program{
      "", {weir::required_flag("--output", output, ""), weir::optional_flag("--quickly", quickly, "")}};
  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.from_collection(std::views::iota(0L, 100'000L))
        .filter([&](long) {
          std::call_once(begun, [] { std::puts("ticking"), std::fflush(stdout); });
          if (!quickly) std::this_thread::sleep_for(std::chrono::microseconds(100));
          return true;
        })
        .parallelism(1)
        .key_by([](long number) { return number % 10; })
        .map(weir::with_state<Count>([](long number, Count& count) { return number % 10 + 10 * count.seen++; }))
        .uid("counts")
        .write_text(output);
    ctx.execute();
  });
}
