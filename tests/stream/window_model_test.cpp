#include <map>

#include "support/events.h"

namespace weir::test {
namespace {

using Wide = __int128_t;

/// The key, the window's start and end, and a digest of its values.
using Fired = std::array<long, 4>;

/// Unless it `keeps_order`, any order of the same values gives the same.
long digest(long total, long value, bool keeps_order) { return ((keeps_order ? 31 : 1) * total + value) % 1'000'003; }

struct Scenario {
  long size;
  long slide;  // 0 for sessions, whose gap is `size`
  long offset;
  long lateness;
  bool keeps_order;

  /// A key of -1 is a watermark.
  Events script{};
};

/// Keeps every record of every window.
class Model {
 public:
  explicit Model(const Scenario& scenario) : scenario_(scenario) {
    for (const Event& event : scenario.script) event.key < 0 ? advance(event.time) : add(event);
    advance(detail::latest);
  }

  std::vector<Fired> fired;
  Events late;

 private:
  /// The key, start and end.
  using Id = std::tuple<long, Wide, Wide>;
  using Values = std::map<int, long>;

  bool has_expired(Wide end) const { return detail::saturate(end - 1 + scenario_.lateness) <= watermark_; }

  void fire(const Id& id, const Values& values) {
    long total = 0;
    for (const auto& [number, value] : values) total = digest(total, value, scenario_.keeps_order);
    fired.push_back({std::get<0>(id), detail::saturate(std::get<1>(id)), detail::saturate(std::get<2>(id)), total});
  }

  bool add_to(const Id& id, long value) {
    if (has_expired(std::get<2>(id))) return false;
    windows_[id][arrivals_] = value;
    if (std::get<2>(id) - 1 <= watermark_) fire(id, windows_[id]);
    return true;
  }

  bool add_to_session(const Event& event) {
    Id merged{event.key, event.time, Wide{event.time} + scenario_.size};
    Values values;
    std::erase_if(windows_, [&, own = merged](const auto& window) {
      const auto [key, start, end] = window.first;
      if (key != event.key || start > std::get<2>(own) || end < std::get<1>(own)) return false;
      merged = {key, std::min(start, std::get<1>(merged)), std::max(end, std::get<2>(merged))};
      values.insert_range(window.second);
      return true;
    });
    if (!values.empty()) windows_[merged] = values;
    return add_to(merged, event.value);
  }

  void add(const Event& event) {
    ++arrivals_;
    bool taken = scenario_.slide == 0 && add_to_session(event);
    if (const Wide slide = scenario_.slide) {
      const Wide time = event.time;
      for (Wide start = time - ((time - scenario_.offset) % slide + slide) % slide; start > time - scenario_.size;
           start -= slide)
        taken |= add_to({event.key, start, start + scenario_.size}, event.value);
    }
    if (!taken && Wide{event.time} + scenario_.lateness <= watermark_) late.push_back(event);
  }

  void advance(long watermark) {
    const long before = std::exchange(watermark_, std::max(watermark_, watermark));
    for (const auto& [id, values] : windows_) {
      if (const long last = detail::saturate(std::get<2>(id) - 1); last > before && last <= watermark_)
        fire(id, values);
    }
    std::erase_if(windows_, [this](const auto& window) { return has_expired(std::get<2>(window.first)); });
  }

  const Scenario& scenario_;
  std::map<Id, Values> windows_;
  long watermark_ = detail::earliest;
  int arrivals_ = 0;
};

Scenario random_scenario(Random& random, bool with_watermarks) {
  const long slide = random.pick(std::array{0, 1, 3, 10});
  Scenario scenario{random.pick(std::array{1, 7, 10, 64, 200}), slide,
                    slide ? random.between(1 - static_cast<int>(slide), static_cast<int>(slide) - 1) : 0,
                    random.pick(std::array{0L, 0L, 5L, 90L, detail::latest}), random.one_in(2)};
  const int count = random.pick(std::array{5, 100, 1200});
  const int keys = random.pick(std::array{1, 4, 2000});
  const int disorder = random.pick(std::array{0, 12, 150, 900});
  // Sessions that reach past the end of time would all touch.
  Wide now = random.pick(
      std::array<Wide, 4>{-300, 1'700'000'000'000, detail::earliest + 2, slide ? detail::latest - count / 2 : 0});
  for (int step = 0; step < count; ++step) {
    now += random.one_in(200) ? 300 : random.between(0, 2);
    const auto near = [&](int back) { return std::max(detail::saturate(now - back), detail::earliest + 2); };
    scenario.script.push_back({random.between(1, keys), random.between(0, 999), near(random.between(0, disorder))});
    if (with_watermarks && random.one_in(5))
      scenario.script.push_back({-1, 0, std::min(near(random.between(0, 15)), detail::latest - 1)});
  }
  return scenario;
}

OutputTag<Event> late_tag() { return {"late"}; }

Stream<Fired> apply(auto kind, const Stream<Event>& events, const Scenario& scenario, bool keeps_records) {
  const auto windows =
      events.key_by(&Event::key).window(kind).allowed_lateness(Duration(scenario.lateness)).late_to(late_tag());
  const auto add = [keeps_order = scenario.keeps_order](long total, const Event& event) {
    return digest(total, event.value, keeps_order);
  };
  const auto finish = [](long key, Window window, long total) {
    return Fired{key, to_millis(window.start), to_millis(window.end), total};
  };
  if (keeps_records) {
    return windows.process([=](long key, Window window, const Events& all) {
      return finish(key, window, std::ranges::fold_left(all, 0L, add));
    });
  }
  if (scenario.keeps_order) return windows.fold(0L, add, finish);
  return windows.aggregate(0L, add, [](long a, long b) { return digest(a, b, false); }, finish);
}

void check(const Scenario& scenario, Options options, bool keeps_records) {
  Context ctx(std::move(options));
  const auto read = [&](std::size_t& next, SourceOutput<Event>& out) {
    if (next == scenario.script.size()) return Read::done;
    const Event& event = scenario.script[next++];
    event.key < 0 ? out.watermark(time_of(event)) : out(event, time_of(event));
    return Read::more;
  };
  const auto events =
      ctx.source<Event>(std::vector{0UZ}, read, {.bounded = true, .late = Late::side_output}).parallelism(1);
  const Duration size(scenario.size);
  const Stream<Fired> fired = scenario.slide ? apply(sliding(size, Duration(scenario.slide), Duration(scenario.offset)),
                                                     events, scenario, keeps_records)
                                             : apply(sessions(size), events, scenario, keeps_records);
  Events late;
  fired.side_output(late_tag()).sink([&](const Event& event) { late.push_back(event); }).parallelism(1);
  const Model model(scenario);
  const std::vector<Fired> got = sorted(fired.collect());
  std::vector<Fired> differing;
  std::ranges::set_symmetric_difference(got, sorted(model.fired), std::back_inserter(differing));
  ASSERT_THAT(differing, IsEmpty()) << "size " << scenario.size << ", slide " << scenario.slide << ", lateness "
                                    << scenario.lateness;
  ASSERT_EQ(sorted(late), sorted(model.late));
  ASSERT_EQ(ctx.memory_used(), 0);
}

TEST(Windows, AgreeWithANaiveModel) {
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Scenario scenario = random_scenario(random, true);
    check(scenario,
          {.parallelism = random.pick(std::array{1, 3}),
           .chaining = random.one_in(2),
           .force_encoding = random.one_in(2)},
          random.one_in(3));
  }
}

TEST(Windows, InBatchModeGetEachKeysRecordsInOrderOfTime) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Scenario scenario = random_scenario(random, false);
    if (scenario.keeps_order) std::ranges::stable_sort(scenario.script, {}, &Event::time);
    check(scenario, {.parallelism = random.pick(std::array{1, 3}), .mode = Mode::batch}, random.one_in(3));
  }
}

}  // namespace
}  // namespace weir::test
