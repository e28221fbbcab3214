// The practical limit for wordcount: an AVX2 tokenizer, a hash table per thread, and batched prefetching.
// Assumes no NUL bytes, and fewer than 2^32 uses of a word per thread.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include "arguments.hpp"
#include "input.hpp"
#include "machine.hpp"
#include "part.hpp"
#include "word_table.hpp"

namespace bench {
namespace {

constexpr u64 chunk_size = 4 << 20;  // what a thread claims at a time
constexpr u32 block_size = 4096;     // what goes through each stage at a time
constexpr u32 most_words = block_size / 2 + 2;
constexpr u32 prefetch_distance = 48;

/// Row n keeps the first n bytes of a word.
alignas(16) constexpr auto length_masks = [] {
  std::array<std::array<unsigned char, 16>, ShortWord::longest + 1> masks{};
  for (u32 length = 0; length < masks.size(); ++length) std::fill_n(masks[length].begin(), length, 0xff);
  return masks;
}();

u64 find_whitespace(const char* text) {
  // Indexed by a byte's low four bits: only whitespace finds itself.
  const __m256i table =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', '\v', '\f', '\r', 0, 0));
  return match_64_bytes(text,
                        [&](__m256i bytes) { return _mm256_cmpeq_epi8(bytes, _mm256_shuffle_epi8(table, bytes)); });
}

/// Writes `base` plus the index of each set bit. It overruns in batches, to spare a mispredicted branch.
[[gnu::always_inline]] inline void write_bit_positions(u64 bits, u32 base, u32* out) {
  constexpr int batch = 24;
  do {
#pragma GCC unroll batch
    for (int i = 0; i < batch; ++i) {
      u32 position = base + pop_lowest_bit(bits);
      asm("" : "+r"(position));  // vectorizing these stores would be slower
      out[i] = position;
    }
    out += batch;
  } while (bits != 0);
}

/// Packs copies of long words together, where comparing them misses the cache less than in the input.
class Arena {
 public:
  /// The copy lasts until the process ends.
  const char* copy(std::string_view word) {
    if (word.size() > room_) {
      room_ = word.size() + (1 << 20);
      next_ = new char[room_];
    }
    char* start = next_;
    std::memcpy(start, word.data(), word.size());
    next_ += word.size();
    room_ -= word.size();
    return start;
  }

 private:
  char* next_ = nullptr;
  std::size_t room_ = 0;
};

/// One thread's counts. Text goes through it a block at a time, in stages that are each a tight loop.
class alignas(64) Counter {
 public:
  const WordTable<ShortWord>& short_table() const { return short_table_; }
  const WordTable<LongWord>& long_table() const { return long_table_; }

  /// `text` must consist of whole lines.
  void count(const char* text, u32 size) {
    after_space_ = 1;
    edge_count_ = 0;
    for (u32 from = 0; from < size; from += block_size) {
      find_edges(text, from, std::min(size, from + block_size));
      short_table_.reserve(edge_count_ / 2);
      long_table_.reserve(edge_count_ / 2);
      const u32 short_count = extract_words(text);
      count_short_words(short_count);
      count_long_words();
      carry_unfinished_word();
    }
  }

 private:
  void find_edges(const char* text, u32 from, u32 to) {
    u64 after_space = after_space_;
    u32 count = edge_count_;
    for (u32 position = from; position < to; position += 64) {
      u64 spaces = find_whitespace(text + position);
      __builtin_prefetch(text + position + block_size);
      if (to - position < 64) spaces |= ~u64{0} << (to - position);
      const u64 changes = spaces ^ ((spaces << 1) | after_space);
      after_space = spaces >> 63;
      write_bit_positions(changes, position, edges_ + count);
      count += std::popcount(changes);
    }
    after_space_ = after_space;
    edge_count_ = count;
  }

  /// Sorts the block's words into short and long ones, and returns how many are short.
  u32 extract_words(const char* text) {
    const WordTable<ShortWord> table = short_table_;  // a copy stays in registers
    const u32 edge_count = edge_count_;
    u32 short_count = 0;
    u32 long_count = 0;
    // Every word is written to both lists but kept in one, so that nothing branches on its length.
    for (u32 edge = 0; edge + 1 < edge_count; edge += 2) {
      const char* start = text + edges_[edge];
      const u32 length = edges_[edge + 1] - edges_[edge];
      const unsigned char* mask = length_masks[std::min(length, ShortWord::longest)].data();
      const ShortWord word{.head = load_8_bytes(start) & load_8_bytes(mask),
                           .tail = static_cast<u32>(load_8_bytes(start + 8) & load_8_bytes(mask + 8)),
                           .count = 1};
      short_words_[short_count] = word;
      homes_[short_count] = static_cast<u32>(table.home(word));
      long_edges_[long_count] = edge;
      const u32 is_long = length > ShortWord::longest;
      short_count += 1 - is_long;
      long_count += is_long;
    }

    long_words_.clear();
    for (const u32 edge : std::span(long_edges_, long_count)) {
      const LongWord& word = long_words_.emplace_back(text + edges_[edge], edges_[edge + 1] - edges_[edge]);
      __builtin_prefetch(&long_table_.at(long_table_.home(word)));
    }
    return short_count;
  }

  void count_short_words(u32 count) {
    WordTable<ShortWord> table = short_table_;  // a copy stays in registers
    for (u32 i = 0; i < prefetch_distance; ++i) __builtin_prefetch(&table.at(homes_[i]));
    for (u32 i = 0; i < count; ++i) {
      __builtin_prefetch(&table.at(homes_[i + prefetch_distance]));
      ShortWord& slot = table.find(short_words_[i], homes_[i]);
      if (slot.count != 0) [[likely]] {
        ++slot.count;
      } else {
        table.occupy(slot, short_words_[i]);
      }
    }
    short_table_ = table;
  }

  void count_long_words() {
    for (const LongWord& word : long_words_) __builtin_prefetch(long_table_.at(long_table_.home(word)).text);
    for (const LongWord& word : long_words_) {
      LongWord& slot = long_table_.find(word);
      if (slot.count == 0) {
        long_table_.occupy(slot, word);
        slot.text = arena_.copy(word.word());
      }
      ++slot.count;
    }
  }

  void carry_unfinished_word() {
    if (edge_count_ % 2 == 1) edges_[0] = edges_[edge_count_ - 1];
    edge_count_ %= 2;
  }

  WordTable<ShortWord> short_table_{21};
  WordTable<LongWord> long_table_{17};
  Arena arena_;

  u64 after_space_ = 1;
  u32 edge_count_ = 0;
  u32 edges_[block_size + 96] = {};  // the starts and ends of words, alternating, and room for an overrun
  alignas(16) ShortWord short_words_[most_words] = {};
  u32 homes_[most_words + prefetch_distance] = {};
  u32 long_edges_[most_words] = {};
  std::vector<LongWord> long_words_;
};

/// Writes the totals for one thread's share of every table. It needs no lock: a word belongs to the first table that
/// has it.
template <class Entry>
void write_totals(std::span<const WordTable<Entry>> tables, std::size_t thread, Part& out) {
  const std::size_t threads = tables.size();
  for (std::size_t owner = 0; owner < threads; ++owner) {
    const std::span<const Entry> slots = tables[owner].slots();
    const std::size_t from = slots.size() * thread / threads;
    const std::size_t to = slots.size() * (thread + 1) / threads;
    for (const Entry& entry : slots.subspan(from, to - from)) {
      const auto has_word = [&](const WordTable<Entry>& table) { return table.find(entry).count != 0; };
      if (entry.count == 0 || std::ranges::any_of(tables.first(owner), has_word)) continue;
      u64 total = entry.count;
      for (const WordTable<Entry>& table : tables.subspan(owner + 1)) total += table.find(entry).count;
      out.field(entry.word());
      out.last_field(total);
    }
  }
}

void run(const Arguments& arguments) {
  const Input input(arguments.input);
  std::vector<Counter> counters(arguments.threads);
  std::atomic<u64> next_chunk = 0;
  in_parallel(arguments.threads, [&](std::size_t thread) {
    for (u64 offset = next_chunk.fetch_add(chunk_size); offset < input.size();
         offset = next_chunk.fetch_add(chunk_size)) {
      const char* from = input.line_at(offset);
      const char* to = input.line_at(offset + chunk_size);
      counters[thread].count(from, static_cast<u32>(to - from));
      input.release(from, to);
    }
  });

  std::vector<WordTable<ShortWord>> short_tables;
  std::vector<WordTable<LongWord>> long_tables;
  for (const Counter& counter : counters) {
    short_tables.push_back(counter.short_table());
    long_tables.push_back(counter.long_table());
  }
  in_parallel(arguments.threads, [&](std::size_t thread) {
    Part out(arguments.output, thread);
    write_totals<ShortWord>(short_tables, thread, out);
    write_totals<LongWord>(long_tables, thread, out);
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { bench::run(bench::parse_arguments(argc, argv)); }
