// Ten rounds of PageRank. The links are grouped once, and each round joins them with the ranks where they lie.
#include <weir/weir.h>

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{"Writes vertex,rank for each vertex that a ranked one links to.",
                              {weir::required_flag("--input", input, "CSV rows of source,target"),
                               weir::required_flag("--output", output, "A new folder for the ranks")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    auto links = ctx.csv_file<std::pair<long, long>>(input).group_by_key().cache();
    auto ranks = links.map_values([](const auto&) { return 1.0; });
    for (int round = 0; round < 10; ++round) {
      ranks = links.join(ranks)
                  .flat_map([](const auto& row) {
                    const auto& [targets, rank] = row.second;
                    const double share = rank / static_cast<double>(targets.size());
                    return std::views::transform(targets, [share](long target) { return std::pair(target, share); });
                  })
                  .reduce_by_key(std::plus{}, links.partitioner())
                  .map_values([](double received) { return 0.15 + 0.85 * received; });
    }
    ranks.write_csv(output);
  });
}
