#include <array>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "datasets.hpp"
#include "random.hpp"

namespace bench {
namespace {

std::uint64_t customer_count(const Settings& settings) { return settings.scaled(2e6); }

std::uint64_t customer_id(std::uint64_t index, const Settings& settings) { return scatter(index, 31, settings.seed); }

/// Writes `count` letters, each made of six of the bits.
void put_letters(std::uint64_t bits, int count, LineWriter& out) {
  constexpr std::string_view alphabet = "+/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  for (int i = 0; i < count; ++i) out.put(alphabet[(bits >> (6 * i)) & 63]);
}

void put_thousandths(std::int64_t value, LineWriter& out) {
  if (value < 0) out.put('-');
  out.number(std::abs(value) / 1000).put('.').padded(std::abs(value) % 1000, 3);
}

/// The sum of four uniform numbers: bell-shaped around 0, with a standard deviation of about 150,000.
std::int64_t draw_noise(Random& random) {
  const std::uint64_t bits = random.next();
  std::int64_t sum = 0;
  for (int shift = 0; shift < 64; shift += 16) sum += static_cast<std::uint16_t>(bits >> shift);
  constexpr std::int64_t mean = 131'070;
  return 4 * (sum - mean);
}

}  // namespace

void write_pairs(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::pairs);
  const std::uint64_t rows = settings.scaled(30e6);
  const std::uint64_t keys = settings.scaled(5e6);
  for (std::uint64_t row = 0; row < rows; ++row) {
    const std::uint64_t key = scatter(random.below(keys), 40, settings.seed);
    const std::int64_t value = static_cast<std::int64_t>(random.below(2'000'001)) - 1'000'000;
    out.number(key).put(',').number(value).end_line();
  }
}

void write_customers(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::customers);
  const std::uint64_t rows = customer_count(settings);
  for (std::uint64_t row = 0; row < rows; ++row) {
    const std::uint64_t region = random.below(200);
    const std::uint64_t balance = random.below(1'000'000);
    out.number(customer_id(row, settings)).put(",Customer#").padded(row, 9);
    out.put(",REGION_").padded(region, 3).put(',').number(balance).end_line();
  }
}

void write_orders(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::orders);
  const std::uint64_t rows = settings.scaled(20e6);
  const std::uint64_t customers = customer_count(settings) * 21 / 20;
  for (std::uint64_t id = 1; id <= rows; ++id) {
    const std::uint64_t customer = customer_id(random.below(customers), settings);
    const std::uint64_t amount = 1 + random.below(1'000'000);
    const std::uint64_t year = 2015 + random.below(10);
    const std::uint64_t month = 1 + random.below(12);
    const std::uint64_t day = 1 + random.below(28);
    out.number(id).put(',').number(customer).put(',').number(amount).put(',');
    out.number(year).put('-').padded(month, 2).put('-').padded(day, 2).end_line();
  }
}

void write_records(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::records);
  const std::uint64_t rows = settings.scaled(6e6);
  for (std::uint64_t row = 0; row < rows; ++row) {
    put_letters(scatter(row, 60, settings.seed), 10, out);
    for (int i = 0; i < 8; ++i) put_letters(random.next(), 10, out);
    put_letters(random.next(), 9, out);
    out.end_line();
  }
}

void write_edges(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::edges);
  const std::uint64_t rows = settings.scaled(10e6);
  const std::uint64_t vertices = settings.scaled(1e6);
  for (std::uint64_t row = 0; row < rows; ++row) {
    // The multipliers are primes, so both maps permute the vertices.
    const std::uint64_t source = random.skewed(vertices, 2) * 2'654'435'761 % vertices;
    const std::uint64_t target = (random.skewed(vertices, 3) * 2'246'822'519 + 7) % vertices;
    out.number(source).put(',').number(target).end_line();
  }
}

void write_points(const Settings& settings, LineWriter& out) {
  using Point = std::array<std::int64_t, 8>;  // in thousandths
  Random random(settings.seed, Sequence::points);
  std::array<Point, 24> centres{};
  for (Point& centre : centres) {
    for (std::int64_t& coordinate : centre) coordinate = static_cast<std::int64_t>(random.below(1'000'000));
  }

  const std::uint64_t rows = settings.scaled(10e6);
  for (std::uint64_t row = 0; row < rows; ++row) {
    const Point& centre = centres[random.below(centres.size())];
    for (std::size_t axis = 0; axis < centre.size(); ++axis) {
      if (axis > 0) out.put(',');
      put_thousandths(centre[axis] + draw_noise(random), out);
    }
    out.end_line();
  }
}

}  // namespace bench
