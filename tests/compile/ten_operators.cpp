// The job whose compile time is held to ten seconds: ten operators, of both APIs, on a user's own types.
#include <weir/weir.h>

struct Sale {
  std::string shop;
  long cents;
};

int main(int argc, char** argv) {
  return weir::main(argc, argv, [](weir::Context& ctx) {
    auto owners = ctx.parallelize<std::pair<std::string, std::string>>({{"north", "co-op"}});
    ctx.text_file("sales.txt")
        .flat_map(weir::words)
        .map([](std::string_view word) { return std::pair(std::string(word), 1L); })
        .reduce_by_key(std::plus{})
        .join(owners)
        .write_text("totals");

    ctx.from_collection<Sale>({{"north", 250}})
        .filter([](const Sale& sale) { return sale.cents > 0; })
        .key_by(&Sale::shop)
        .map(weir::with_state<long>([](const Sale& sale, long& total) { return Sale{sale.shop, total += sale.cents}; }))
        .print();
    ctx.execute();
  });
}
