// Ten rounds of k-means over cached points.
#include <weir/weir.h>

#include <array>
#include <bit>
#include <climits>

namespace {

constexpr int dimensions = 8;
constexpr int clusters = 16;

using Point = std::array<double, dimensions>;

struct Cluster {
  Point sum{};
  long size = 0;

  void add(const Point& point, long count) {
    for (int d = 0; d < dimensions; ++d) sum[d] += point[d];
    size += count;
  }
};

using Clusters = std::array<Cluster, clusters>;

/// The centres by dimension, so that the distances to all of them are worked out side by side.
class Centres {
 public:
  explicit Centres(const std::vector<Point>& centres) {
    for (int d = 0; d < dimensions; ++d) {
      for (int k = 0; k < clusters; ++k) axes_[d][k] = centres.at(k)[d];
    }
  }

  int nearest(const Point& point) const {
    std::array<double, clusters> distances{};
    for (int d = 0; d < dimensions; ++d) {
      for (int k = 0; k < clusters; ++k) distances[k] += (point[d] - axes_[d][k]) * (point[d] - axes_[d][k]);
    }
    // Distances order as their bits do. With the index in the last four, which hold only rounding error, one minimum
    // finds both.
    long least = LONG_MAX;
    for (int k = 0; k < clusters; ++k)
      least = std::min(least, (std::bit_cast<long>(distances[k]) & (LONG_MAX - 15)) | k);
    return static_cast<int>(least & 15);
  }

 private:
  std::array<std::array<double, clusters>, dimensions> axes_;
};

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{"Writes index,x0,...,x7 for 16 centres, which start as the first points.",
                              {weir::required_flag("--input", input, "CSV rows of eight numbers"),
                               weir::required_flag("--output", output, "A new folder for the centres")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    auto points = ctx.csv_file<Point>(input).cache();
    std::vector<Point> centres = points.take(clusters);
    if (centres.size() < clusters) throw std::runtime_error("the input has fewer points than there are clusters");
    for (int round = 0; round < 10; ++round) {
      const auto assigned =
          points.map([known = Centres(centres)](const Point& point) { return std::pair(known.nearest(point), point); });
      const Clusters found = assigned.aggregate(
          Clusters{}, [](Clusters& all, const auto& row) { all[row.first].add(row.second, 1); },
          [](Clusters& all, const Clusters& more) {
            for (int k = 0; k < clusters; ++k) all[k].add(more[k].sum, more[k].size);
          });
      for (auto&& [centre, cluster] : std::views::zip(centres, found)) {
        for (int d = 0; d < dimensions && cluster.size > 0; ++d)
          centre[d] = cluster.sum[d] / static_cast<double>(cluster.size);
      }
    }
    ctx.parallelize(centres, 1)
        .zip_with_index()
        .map([](const auto& row) { return std::pair(row.second, row.first); })
        .write_csv(output);
  });
}
