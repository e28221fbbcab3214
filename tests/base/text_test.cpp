#include "weir/text.h"

#include <memory>

#include "support/helpers.h"
#include "weir/words.h"

namespace weir::test {
namespace {

TEST(Text, HoldsEverySizeWithoutReadingPastIt) {
  for (std::size_t size = 0; size <= 40; ++size) {
    // Exactly its size on the heap, so that the address sanitizer sees any stray load.
    const auto bytes = std::make_unique<char[]>(size);
    for (std::size_t at = 0; at < size; ++at) bytes[at] = static_cast<char>(at % 5 == 3 ? 0 : 0xf0 - at);
    const std::string_view view(bytes.get(), size);
    const Text text(view);
    EXPECT_EQ(text.view(), view);
    EXPECT_EQ(text.empty(), size == 0);
    EXPECT_EQ(text, Text(std::string(view)));
    EXPECT_NE(text, Text(std::string(view) + '\0'));
  }
}

TEST(Text, CopiesAndMovesOfALoanOwnTheirBytes) {
  std::string buffer(30, 'a');
  Text loan(detail::Loan{buffer});
  EXPECT_EQ(loan.data(), buffer.data());
  const Text copied = loan;
  Text assigned;
  assigned = loan;
  const Text moved = std::move(loan);
  buffer.assign(30, 'b');
  for (const Text* kept : {&copied, &std::as_const(assigned), &moved}) EXPECT_EQ(*kept, std::string(30, 'a'));
}

TEST(Text, OrdersByUnsignedBytes) {
  EXPECT_THAT(sorted<Text>({"é", "b", "a long text, on the heap", "", "a"}),
              ElementsAre("", "a", "a long text, on the heap", "b", "é"));
}

std::vector<std::string> naive_words(std::string_view text, std::string_view separators) {
  std::vector<std::string> found{""};
  for (const char byte : text) {
    if (separators.contains(byte)) {
      found.emplace_back();
    } else {
      found.back() += byte;
    }
  }
  std::erase(found, "");
  return found;
}

std::vector<std::string> all(const WordRange& range) {
  std::vector<std::string> found;
  for (const std::string_view word : range) found.emplace_back(word);
  return found;
}

TEST(Words, AgreeWithANaiveSplitter) {
  Random random(1);
  for (int round = 0; round < 20'000; ++round) {
    const int word_length = random.pick(std::array{1, 2, 8, 70, 400});
    std::vector<char> bytes(random.between(0, 260));
    for (char& byte : bytes) byte = random.one_in(word_length) ? random.pick(" \t,") : random.pick("a\xa0\x89)0\xff");
    const std::string_view text(bytes);
    ASSERT_EQ(all(words(text)), naive_words(text, " \t")) << text;
    ASSERT_EQ(all(words(text, ", ")), naive_words(text, ", ")) << text;
  }
}

TEST(Words, RefuseSeparatorsThatAreNotAscii) {
  EXPECT_THAT(error_of([] { words("a·b", "·"); }), HasSubstr("ASCII"));
}

}  // namespace
}  // namespace weir::test
