#include "codec/evolution.h"

#include <cmath>
#include <map>

#include "codec/encoded.h"
#include "codec/json.h"
#include "support/helpers.h"
#include "weir/state.h"

namespace weir::test {
namespace {

using namespace detail;

template <class To, class From>
To evolve(const From& value) {
  const Schema stored = decode_schema(encode_schema(schema_of<From>()));
  ByteWriter room;
  return decode<To>(convert(plan_conversion(stored, schema_of<To>(), "state"), encode(value), room));
}

struct Before {
  std::int8_t small;
  float ratio;
  std::variant<int, std::string> either;
};

struct After {
  std::variant<long, std::string, bool> either;
  std::vector<int> added{7};
  std::optional<long> small;
  double ratio;
};

TEST(Evolution, ConvertsWhatLosesNothing) {
  using Olds = std::map<std::uint8_t, std::vector<Before>>;
  const auto news = evolve<std::map<int, std::vector<After>>>(Olds{{200, {{-3, 0.5, 4}, {5, 2, "text"}}}});
  EXPECT_EQ(to_string(news), "{200=[(4,[7],-3,0.5),(text,[7],5,2)]}");
}

TEST(Evolution, NamesTheFieldThatCannotBeConverted) {
  struct Inner {
    long total;
  };
  struct Narrow {
    int total;
  };
  struct Outer {
    std::vector<Inner> parts;
  };
  struct Changed {
    std::vector<Narrow> parts;
  };
  EXPECT_EQ(error_of([] { evolve<Changed>(Outer{}); }), "state.parts.total was int64 and is now int32");
  EXPECT_THAT(error_of([] { evolve<unsigned long>(1); }), HasSubstr("was int32 and is now uint64"));
  EXPECT_THAT(error_of([] { evolve<std::chrono::seconds>(Duration(1)); }), HasSubstr("is now duration"));
  EXPECT_THAT(error_of([] { evolve<Before>(After{}); }), HasSubstr("state.added (list<int32>) is gone"));
  EXPECT_THAT(error_of([] { plan_key_conversion(schema_of<int>(), schema_of<std::optional<int>>()); }),
              HasSubstr("the key was"));
}

TEST(Patches, LeadToTheStateAsItIs) {
  struct State {
    ListState<long> list{Duration(300)};
    std::string note;
    MapState<long, std::string> map{Duration(400)};
  };
  Random random(2);
  Time now = 0;
  const StateUpkeep<State> upkeep(now);
  State state;
  std::string base = encode(state);
  std::string patches;
  int patched = 0;
  for (; now < 20'000; ++now) {
    upkeep.refresh(state);
    state.list.add(now);
    state.note = std::to_string(now);
    random.one_in(3) ? state.map.erase(random.between(0, 200)) : state.map.set(random.between(0, 200), state.note);
    if (random.one_in(1000)) state.list.clear();
    if (random.one_in(1000)) state.map = State(state).map;
    if (!random.one_in(20)) continue;

    ByteWriter out;
    const bool is_patch = Patches::save(state, true, out);
    patched += is_patch;
    is_patch ? void(patches += out.view()) : void((base = out.view(), patches.clear()));
    out.clear();
    apply_patches(schema_of<State>(), base, patches, out);
    ASSERT_TRUE(equal(decode<State>(out.view()), state)) << now;
    if (random.one_in(4)) base = out.view(), patches.clear();
  }
  EXPECT_GT(patched, 800);
}

TEST(Json, HasAFormForEveryValue) {
  struct All {
    std::string text = "a\"\n\xff";
    std::pair<double, float> numbers{NAN, 1.5};
    std::map<int, std::optional<bool>> map{{1, true}, {2, {}}};
    Timestamp time{};
    std::tuple<> nothing{};
  };
  const std::string bytes = encode(All{});
  ByteReader in(bytes);
  ByteWriter out;
  render_json(schema_of<All>(), in, out);
  EXPECT_EQ(out.view(), R"({"text":"a\"\n�","numbers":["nan",1.5],"map":[[1,true],[2,null]],)"
                        R"("time":"1970-01-01T00:00:00.000","nothing":{}})");
}

}  // namespace
}  // namespace weir::test
