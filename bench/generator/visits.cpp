#include <bit>
#include <cstdint>

#include "datasets.hpp"
#include "random.hpp"

namespace bench {
namespace {

/// Every user once, and then as many visits by the user whose rank `draw` gives.
void write_visits(const Settings& settings, LineWriter& out, auto draw) {
  const std::uint64_t users = settings.scaled(40e6);
  const auto user_of = [&](std::uint64_t rank) { return scatter(rank, 32, settings.seed); };
  for (std::uint64_t rank = users; rank-- > 0;) out.number(user_of(rank)).end_line();
  Random random(settings.seed, Sequence::visits);
  for (std::uint64_t visit = 0; visit < users; ++visit) out.number(user_of(draw(random, users))).end_line();
}

}  // namespace

void write_uniform_visits(const Settings& settings, LineWriter& out) {
  write_visits(settings, out, [](Random& random, std::uint64_t users) { return random.below(users); });
}

void write_zipf_visits(const Settings& settings, LineWriter& out) {
  // Each doubling of the rank is as likely as the last, which is Zipf's law with exponent 1, in integers.
  write_visits(settings, out, [](Random& random, std::uint64_t users) {
    for (;;) {
      const std::uint64_t octave = std::uint64_t{1} << random.below(std::bit_width(users));
      const std::uint64_t place = octave + random.below(octave);
      if (place <= users && random.below(place) < octave) return place - 1;
    }
  });
}

}  // namespace bench
