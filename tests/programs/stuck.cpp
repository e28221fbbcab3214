// Blocks for ever, and heeds no cancellation.
#include <unistd.h>
#include <weir/weir.h>

int main(int argc, char** argv) {
  std::string where;
  return weir::main(argc, argv, {"", {weir::required_flag("--in", where, "task or driver")}}, [&](weir::Context& ctx) {
    const auto block = [](int) -> int {
      weir::print_line(weir::Text("stuck"));
      for (;;) ::pause();
    };
    if (where == "driver") block(0);
    ctx.parallelize({0}).map(block).collect();
  });
}
