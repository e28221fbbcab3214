#pragma once

#include <weir/context.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "answers.h"

namespace conformance::flink {

struct Record {
  long key;
  long value;
};

using Records = weir::Stream<Record>;
using Keyed = weir::KeyedStream<long, Record>;
using Out = weir::Emitter<Record>;

/// What a step made.
struct Made {
  Records records;

  /// Only for `keyBy`.
  std::optional<Keyed> keyed{};
};

struct Step {
  const Json& json;
  std::vector<Made> inputs;

  const Records& input(std::size_t side = 0) const { return inputs.at(side).records; }
  const Keyed& keyed(std::size_t side = 0) const;
};

inline weir::OutputTag<Record> late() { return {"late"}; }

// Arithmetic on values wraps, and division rounds down.
inline long plus(long a, long b) { return static_cast<long>(static_cast<std::uint64_t>(a) + b); }
inline long times(long a, long b) { return static_cast<long>(static_cast<std::uint64_t>(a) * b); }
inline long minus(long a, long b) { return plus(a, times(-1, b)); }
inline long modulo(long a, long m) { return a % m + (a % m < 0 ? m : 0); }
inline long divide(long a, long m) { return a / m - (a % m < 0); }

/// `sum`, `min`, `max` or `digest`.
class Fold {
 public:
  explicit Fold(const std::string& name);
  Record operator()(Record total, Record next) const { return {total.key, combine_(total.value, next.value)}; }

 private:
  long (*combine_)(long, long);
};

/// Calls `use` with the kind of window that `window` describes, unless that depends on the records.
template <class Use>
Records with_window(const Json& window, Use use) {
  using weir::Duration;
  const std::string type = window.at("type");
  const long size = window.value("size", 0L);
  const long slide = window.value("slide", size);
  if (type == "count" || type == "slidingCount") return use(weir::counting(size, slide));
  if (type == "tumbling" || type == "sliding")
    return use(weir::sliding(Duration(size), Duration(slide), Duration(window.value("offset", 0L))));
  if (type == "session") return use(weir::sessions(Duration(window.at("gap").get<long>())));
  throw std::invalid_argument("unknown window " + type);
}

Records keyed_process(const Step& step);
Records window(const Step& step);
Records window_join(const Step& step);
Records interval_join(const Step& step);

}  // namespace conformance::flink
