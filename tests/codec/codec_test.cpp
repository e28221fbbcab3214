#include "weir/codec.h"

#include <deque>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "support/helpers.h"
#include "weir/decimal.h"

namespace weir::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;

enum class Colour : std::uint8_t { red, green };

struct Place {
  double latitude;
  float longitude;
};

struct Order {
  long id;
  std::string customer;
  Decimal<2> price;
  std::optional<Place> place;
  std::vector<Colour> colours;
  sys_time<milliseconds> at;
};

struct Empty {};

class Celsius {
 public:
  explicit Celsius(double degrees) : degrees_(degrees) {}
  double degrees() const { return degrees_; }

 private:
  double degrees_;
};

}  // namespace
}  // namespace weir::test

template <>
struct weir::Codec<weir::test::Celsius> {
  static double to(const test::Celsius& value) { return value.degrees(); }
  static test::Celsius from(double degrees) { return test::Celsius(degrees); }
};

namespace weir::test {
namespace {

/// Given values in ascending order, checks that every part of the codec agrees with the others.
template <class T>
void check(const std::vector<T>& ascending) {
  SCOPED_TRACE(schema_of<T>().describe());
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    const std::string bytes = encode<T>(ascending[i]);
    const T back = decode<T>(bytes);
    for (std::size_t j = 0; j < ascending.size(); ++j) {
      const T& other = ascending[j];
      const bool agree = compare(back, other) == (i <=> j) && equal(back, other) == (i == j) &&
                         (hash(back) == hash(other)) == (i == j);
      EXPECT_TRUE(agree) << to_string(back) << " against " << to_string(other);
    }
    for (std::size_t size = 0; size < bytes.size(); ++size) error_of([&] { decode<T>(bytes.substr(0, size)); });
    error_of([&] { decode<T>(bytes + 'x'); });
  }
}

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST(Codec, Scalars) {
  check<bool>({false, true});
  check<char>({'a', 'z', '\xff'});
  check<std::int16_t>({INT16_MIN, -1, 0, INT16_MAX});
  check<std::uint64_t>({0, 1, UINT64_MAX});
  check<double>({-infinity, -1.5, 0, 5e-324, infinity, nan});
  check<Colour>({Colour::red, Colour::green});
  check<Decimal<2>>({Decimal<2>::from_units(-5), {}, Decimal<2>::from_units(1999)});
  check<std::string>({"", "\0"s, "a", std::string(300, 'a'), "é"});
  check<Text>({"", "\0"s, "a", std::string(300, 'a'), "é"});
  check<Celsius>({Celsius(-40), Celsius(21.5)});
}

TEST(Codec, Times) {
  check<microseconds>({-1us, 0us, 1h});
  check<sys_seconds>({sys_seconds(-1s), sys_seconds(1s)});
  check<year_month_day>({1969y / 12 / 31, 2024y / 2 / 29});
  check<std::tuple<year_month, weekday, day>>({{2024y / 1, Sunday, 1d}, {2024y / 2, Monday, 1d}});
}

TEST(Codec, Composites) {
  check<std::pair<std::string, std::string>>({{"", "ab"}, {"a", "b"}, {"ab", ""}});
  check<std::optional<std::optional<int>>>({std::nullopt, std::optional<int>(), -1});
  using Choice = std::variant<std::monostate, int, int, std::string>;
  check<Choice>({{}, Choice(std::in_place_index<1>, 7), Choice(std::in_place_index<2>, 7), "a"});
  check<std::array<int, 3>>({{1, 2, 3}, {1, 3, 2}});
  check<std::array<Celsius, 1>>({{Celsius(1)}, {Celsius(2)}});
  check<Order>(
      {{1, "a", {}, {}, {}, {}}, {1, "a", {}, Place{1, 2}, {}, {}}, {1, "a", {}, Place{1, 2}, {Colour::red}, {}}});
}

TEST(Codec, Containers) {
  check<std::vector<std::vector<int>>>({{}, {{}}, {{}, {1}}, {{1}}, {{1}, {}}});
  check<std::vector<bool>>({{}, {false}, {true, false}});
  check<std::vector<Empty>>({{}, {Empty{}}, {Empty{}, Empty{}}});
  check<std::deque<std::list<int>>>({{{1}}, {{1, 2}}});
  check<std::multiset<int>>({{1}, {1, 1}, {2}});
  check<std::map<std::string, int>>({{}, {{"a", 1}}, {{"a", 2}}, {{"b", 0}}});
  check<std::unordered_map<int, std::string>>({{{1, "a"}, {2, "a"}}, {{2, "b"}, {1, "a"}}});
}

TEST(Codec, UnorderedContainersIgnoreTheOrderOfInsertion) {
  const std::vector<long> numbers = count_to(100);
  const std::unordered_set<long> up(numbers.begin(), numbers.end());
  const std::unordered_set<long> down(numbers.rbegin(), numbers.rend(), 1000);
  EXPECT_EQ(hash(up), hash(down));
  EXPECT_EQ(encode(up), encode(down));
}

TEST(Codec, AllNansAreOneKeyAndSoAreBothZeros) {
  for (const auto& [a, b] : {std::pair(nan, -std::nan("7")), std::pair(0.0, -0.0)}) {
    EXPECT_TRUE(equal(Place{a, 1}, Place{b, 1}));
    EXPECT_EQ(hash(Place{a, 1}), hash(Place{b, 1}));
  }
  EXPECT_TRUE(std::signbit(decode<double>(encode(-0.0))));
}

TEST(Codec, SchemasHaveFieldNames) {
  EXPECT_EQ(schema_of<Order>().describe(),
            "{id: int64, customer: text, price: decimal<int64, 1/100>, place: optional<{latitude: float64, longitude: "
            "float32}>, colours: list<enum<uint8>>, at: timestamp<int64, 1/1000 s>}");
  EXPECT_EQ((schema_of<std::map<Text, std::vector<std::byte>>>().describe()), "map<text, bytes>");
}

TEST(Codec, TheEncodingIsTheDocumentedOne) {
  EXPECT_EQ(encode(std::tuple(std::int16_t{-2}, "hi"s, std::optional(true), std::vector<char>{'x'})),
            "\xfe\xff\x02hi\x01\x01\x01x");
  EXPECT_EQ(encode(std::string(300, 'a')).substr(0, 3), "\xac\x02\x61");
}

TEST(Codec, ValuesReadAsText) {
  const Order order{
      7, "Zoë", Decimal<2>::from_units(-5), Place{0.1, 2.5}, {Colour::green}, sys_days(1969y / 12 / 31) + 1ms};
  EXPECT_EQ(to_string(order), "(7,Zoë,-0.05,(0.1,2.5),[1],1969-12-31T00:00:00.001)");
  EXPECT_EQ(to_string(std::tuple(2024y / 2 / 29, 90s, std::optional<int>(), 'c', true, UINT64_MAX, INT64_MIN)),
            "(2024-02-29,90s,null,c,true,18446744073709551615,-9223372036854775808)");
  EXPECT_EQ(to_string(std::map<int, std::vector<std::byte>>{{1, {std::byte{0xab}, std::byte{1}}}}), "{1=ab01}");
  EXPECT_EQ(to_string(sys_seconds::max()), "9223372036854775807s");
}

TEST(Codec, MemorySizeCountsWhatAValueOwns) {
  EXPECT_EQ(memory_size(Text("short")), 16);
  const std::vector<std::string> three(3, std::string(1000, 'x'));
  EXPECT_GE(memory_size(std::optional(three)), 3000 + 3 * sizeof(std::string));
  EXPECT_LE(memory_size(std::optional(three)), 3300);
}

TEST(Codec, DamagedBytesAreRefusedBeforeAnythingIsAllocated) {
  EXPECT_THAT(error_of([] { decode<std::vector<long>>("\xff\xff\xff\xff\xff\xff\x01"); }),
              HasSubstr("longer than the data"));
  EXPECT_THAT(error_of([] { decode<bool>("\x02"); }), HasSubstr("out of range"));
  EXPECT_THAT(error_of([] { decode<std::string>(std::string(11, '\xff')); }), HasSubstr("too many digits"));
}

TEST(Decimal, ArithmeticIsExactOrThrows) {
  const auto dime = Decimal<1>::from_units(1);
  EXPECT_EQ(to_string(dime + dime * 3 - dime), "0.3");
  EXPECT_THAT(error_of([&] { return Decimal<1>::from_units(INT64_MAX) + dime; }), HasSubstr("overflowed"));
}

struct WithView {
  std::string_view text;
};
struct WithArray {
  int numbers[3];
};
struct Derived : Place {
  int height;
};
struct Tree {
  std::vector<Tree> children;
};

static_assert(!Encodable<int*> && !Encodable<std::shared_ptr<int>> && !Encodable<std::pair<int, const char*>>);
static_assert(!Encodable<WithView> && !Encodable<WithArray> && !Encodable<Derived> && !Encodable<Tree>);

}  // namespace
}  // namespace weir::test
