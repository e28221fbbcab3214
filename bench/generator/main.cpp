// Writes one input file of the benchmarks. The same arguments always give the same bytes.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>
#include <optional>
#include <string_view>
#include <system_error>

#include "datasets.hpp"
#include "line_writer.hpp"

namespace {

struct Dataset {
  std::string_view name;
  void (*write)(const bench::Settings&, bench::LineWriter&);
};

constexpr auto datasets = std::to_array<Dataset>({
    {"text", bench::write_text},
    {"pairs", bench::write_pairs},
    {"orders", bench::write_orders},
    {"customers", bench::write_customers},
    {"records", bench::write_records},
    {"edges", bench::write_edges},
    {"points", bench::write_points},
    {"bids", bench::write_bids},
    {"auctions", bench::write_auctions},
    {"uniform_visits", bench::write_uniform_visits},
    {"zipf_visits", bench::write_zipf_visits},
});

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

int usage() {
  std::cerr << "usage: generator DATASET SCALE SEED FILE\ndatasets:";
  for (const Dataset& dataset : datasets) std::cerr << ' ' << dataset.name;
  std::cerr << '\n';
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return usage();
  const auto dataset = std::ranges::find(datasets, std::string_view(argv[1]), &Dataset::name);
  const auto scale = parse<double>(argv[2]);
  const auto seed = parse<std::uint64_t>(argv[3]);
  if (dataset == datasets.end() || !scale || !std::isfinite(*scale) || *scale <= 0 || !seed) return usage();

  try {
    bench::LineWriter out(argv[4]);
    dataset->write({.scale = *scale, .seed = *seed}, out);
    out.close();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
