// Two joins and a union: twelve RDDs, which the planner cuts into five stages. Try --explain and --explain=trace.
//
//   0 ─┬⇒ 2 → 3 → 4 ─┬⇒ 9 → 10 → 11        → narrow dependency
//   1 ─┘             │                     ⇒ shuffle dependency
//   5 → 6 ─┬→ 8 ─────┘
//   7 ─────┘
#include <weir/weir.h>

#include <algorithm>

namespace {

using Fact = std::pair<int, std::string>;
using Stock = std::pair<int, int>;

struct Pallet {
  int product;
  int boxes;
};

constexpr int items_per_box = 12;

}  // namespace

int main(int argc, char** argv) {
  const weir::Program program{"Joins each product's name and colour with its stock in two stores."};

  return weir::main(argc, argv, program, [](weir::Context& ctx) {
    auto names = ctx.parallelize<Fact>({{1, "apple"}, {2, "lemon"}, {3, "plum"}, {4, "fig"}}, 2);
    auto colours = ctx.parallelize<Fact>({{1, "red"}, {1, "green"}, {2, "yellow"}, {3, "purple"}, {5, "blue"}}, 2);
    auto products = names.join(colours, 2);

    auto pallets = ctx.parallelize<Pallet>({{1, 10}, {2, 4}, {4, 1}}, 2);
    auto warehouse =
        pallets.map([](const Pallet& pallet) { return Stock{pallet.product, pallet.boxes * items_per_box}; });
    auto shop = ctx.parallelize<Stock>({{2, 7}, {3, 30}, {6, 2}}, 2);
    auto stock = warehouse.union_with(shop);

    // With the first join's two partitions, `products` would need no shuffle, and there would be four stages.
    auto rows = products.join(stock, 4).collect();

    std::ranges::sort(rows);
    for (const auto& row : rows) weir::print_line(row);
  });
}
