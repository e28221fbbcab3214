#include "flink.h"

namespace conformance::flink {
namespace {

struct Summary {
  long count = 0;
  long sum = 0;
  long least = std::numeric_limits<long>::max();
  long most = std::numeric_limits<long>::min();

  void merge(const Summary& other) {
    *this = {count + other.count, plus(sum, other.sum), std::min(least, other.least), std::max(most, other.most)};
  }
  void add(const Record& record) { merge({1, record.value, record.value, record.value}); }
};

/// Emits what a firing gives.
struct Finish {
  std::string fn;
  bool bounds;

  void operator()(long key, weir::Window window, const auto& contents, Out& out) const {
    if (bounds) {
      out({key, weir::to_millis(window.start)});
      out({key, weir::to_millis(window.end)});
    }
    for (const long value : values_of(contents)) out({key, value});
  }

  static std::vector<long> values_of(const Record& total) { return {total.value}; }

  std::vector<long> values_of(const Summary& all) const {
    return {fn == "count" ? all.count : fn == "mean" ? divide(all.sum, all.count) : minus(all.most, all.least)};
  }

  std::vector<long> values_of(const std::vector<Record>& records) const {
    std::vector<long> values(std::from_range, std::views::transform(records, &Record::value));
    if (fn != "each") std::ranges::sort(values);
    return fn == "median" ? std::vector{values[values.size() / 2]} : values;
  }
};

struct GapByValue {
  long spread;

  weir::Duration operator()(const Record& record) const { return weir::Duration(1 + modulo(record.value, spread)); }
};

struct Apply {
  const Step& step;

  Records operator()(auto kind) const {
    const Json& json = step.json;
    auto windows = step.keyed().window(std::move(kind));
    if (const long lateness = json.value("lateness", 0L)) windows = windows.allowed_lateness(weir::Duration(lateness));
    if (json.value("lateOutput", false)) windows = windows.late_to(late());
    const Finish finish{json.at("fn"), json.value("bounds", false)};
    if (json.at("api") == "process") return windows.template process<Record>(finish);
    if (json.at("api") == "aggregate")
      return windows.template aggregate<Record>(Summary{}, &Summary::add, &Summary::merge, finish);
    if (finish.fn == "digest") return windows.template reduce<Record>(Fold(finish.fn), finish);
    return windows.template reduce<Record>(weir::mergeable(Fold(finish.fn)), finish);
  }
};

}  // namespace

Records window(const Step& step) {
  const Json& kind = step.json.at("window");
  return kind.at("type") == "dynamicSession" ? Apply{step}(weir::sessions(GapByValue{kind.at("mod")}))
                                             : with_window(kind, Apply{step});
}

}  // namespace conformance::flink
