#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "datasets.hpp"
#include "random.hpp"

namespace bench {
namespace {

constexpr std::uint32_t vocabulary_size = 1'000'000;
constexpr std::size_t most_words_per_line = 24;

// Repeated roughly as often as they occur in English.
constexpr std::string_view ascii_letters = "eeeeeetttttaaaaooooiiiinnnnssshhhrrrddllccuummwfgypbvkjxqz";
constexpr auto wide_letters =
    std::to_array<std::string_view>({"é", "à", "ü", "ñ", "ß", "Å", "ж", "я", "х", "λ", "中", "文", "あ", "한", "𐐷"});

/// As in real text, the commonest words are short, and a few rare ones are very long.
std::string make_word(std::uint64_t rank, Random& random) {
  std::uint64_t length = 2 + static_cast<std::uint64_t>(std::log10(static_cast<double>(rank))) + random.below(5);
  if (rank > 1000 && random.one_in(200)) length = 16 + random.below(25);
  const bool has_wide_letters = rank > 10 && random.one_in(20);
  const std::uint64_t surely_wide = has_wide_letters ? random.below(length) : 0;

  std::string word;
  for (std::uint64_t i = 0; i < length; ++i) {
    if (has_wide_letters && (i == surely_wide || random.one_in(4))) {
      word += wide_letters[random.below(wide_letters.size())];
    } else {
      word += ascii_letters[random.below(ascii_letters.size())];
    }
  }
  return word;
}

/// Distinct words, the commonest first.
std::vector<std::string> make_vocabulary(Random& random) {
  std::vector<std::string> words;
  std::unordered_set<std::string> seen(vocabulary_size);
  while (words.size() < vocabulary_size) {
    std::string word = make_word(words.size() + 1, random);
    if (seen.insert(word).second) words.push_back(std::move(word));
  }
  return words;
}

/// Draws index i with a chance proportional to 1 / (i + 1), in constant time, by Walker's alias method.
class Zipf {
 public:
  explicit Zipf(std::uint32_t size) : slots_(size) {
    double harmonic_sum = 0;
    for (std::uint32_t i = 0; i < size; ++i) harmonic_sum += 1.0 / (i + 1);

    std::vector<double> weights(size);
    std::vector<std::uint32_t> light;
    std::vector<std::uint32_t> heavy;
    for (std::uint32_t i = 0; i < size; ++i) {
      weights[i] = size / harmonic_sum / (i + 1);
      (weights[i] < 1 ? light : heavy).push_back(i);
    }
    while (!light.empty() && !heavy.empty()) {
      const std::uint32_t taker = light.back();
      const std::uint32_t giver = heavy.back();
      light.pop_back();
      slots_[taker] = {.own_share = static_cast<float>(weights[taker]), .alias = giver};
      weights[giver] -= 1 - weights[taker];
      if (weights[giver] < 1) {
        heavy.pop_back();
        light.push_back(giver);
      }
    }
  }

  std::uint32_t draw(Random& random) const {
    const auto index = static_cast<std::uint32_t>(random.below(slots_.size()));
    return random.unit() < slots_[index].own_share ? index : slots_[index].alias;
  }

 private:
  struct Slot {
    float own_share = 1;
    std::uint32_t alias = 0;
  };

  std::vector<Slot> slots_;
};

std::string_view draw_separator(Random& random) {
  const std::uint64_t percentile = random.below(100);
  if (percentile == 0) return "\t";
  return percentile == 1 ? "  " : " ";
}

}  // namespace

void write_text(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::text);
  const std::vector<std::string> vocabulary = make_vocabulary(random);
  const Zipf zipf(vocabulary_size);
  const std::uint64_t bytes = settings.scaled(600e6);

  std::array<std::uint32_t, most_words_per_line> storage{};
  while (out.size() < bytes) {
    const auto line = std::span(storage).first(random.below(most_words_per_line + 1));
    for (std::uint32_t& word : line) word = zipf.draw(random);
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (i > 0) out.put(draw_separator(random));
      out.put(vocabulary[line[i]]);
    }
    out.end_line();
  }
}

}  // namespace bench
