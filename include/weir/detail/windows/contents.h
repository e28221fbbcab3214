#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "weir/detail/operators/user_function.h"

/// What a window keeps of its records, as a `Total`. Each kind has `create`, `add`, `show` and `close`, and `merge` if
/// it is `mergeable`. A record comes with its number among its key's.
namespace weir::detail {

/// In place of a zero, the first record starts the total. In place of a merge, there is none.
struct Absent {};

template <class Zero, class Add, class Merge>
struct FoldRecipe {
  Zero zero;
  Add add;
  Merge merge;
};

template <class In, class Zero, class Add, class Merge>
class Folding {
 public:
  using Total = std::conditional_t<std::same_as<Zero, Absent>, In, Zero>;
  using Recipe = FoldRecipe<Zero, Add, Merge>;
  static constexpr bool mergeable = !std::same_as<Merge, Absent>;

  /// Whether a total stays small, so that merges are worth keeping.
  static constexpr bool compact = true;

  Folding(const Recipe& recipe, const TaskInfo& info)
      : zero_(recipe.zero), add_(recipe.add, info), merge_(recipe.merge, info) {}

  Total create(In& record, std::uint64_t number) {
    if constexpr (std::same_as<Zero, Absent>) {
      return std::move(record);
    } else {
      Total total = zero_;
      add(total, record, number);
      return total;
    }
  }

  void add(Total& total, In& record, std::uint64_t) { fold_into(*add_, total, record); }
  void merge(Total& total, Total other) { fold_into(*merge_, total, other); }
  void show(const Total& total, auto use) { use(total); }

  void close() {
    add_.close();
    merge_.close();
  }

 private:
  Zero zero_;
  UserFunction<Add> add_;
  UserFunction<Merge> merge_;
};

template <class In>
struct Kept {
  std::vector<In> records;
  std::vector<std::uint64_t> numbers;
};

/// Keeps the records, and shows them in their order of arrival.
template <class In>
class Keeping {
 public:
  using Total = Kept<In>;
  using Recipe = Absent;
  static constexpr bool mergeable = true;
  static constexpr bool compact = false;

  Keeping(Recipe, const TaskInfo&) {}

  static Total create(In& record, std::uint64_t number) {
    Total total;
    add(total, record, number);
    return total;
  }

  static void add(Total& total, In& record, std::uint64_t number) {
    total.records.push_back(std::move(record));
    total.numbers.push_back(number);
  }

  static void merge(Total& total, Total other) {
    // A session that many small ones join in turn is not copied each time.
    if (total.records.size() < other.records.size()) std::swap(total, other);
    total.records.insert(total.records.end(), std::move_iterator(other.records.begin()),
                         std::move_iterator(other.records.end()));
    total.numbers.insert(total.numbers.end(), other.numbers.begin(), other.numbers.end());
  }

  static void show(Total& total, auto use) {
    if (!std::ranges::is_sorted(total.numbers)) {
      Total sorted;
      for (const std::size_t at : order_of(total.numbers)) add(sorted, total.records[at], total.numbers[at]);
      total = std::move(sorted);
    }
    use(std::as_const(total.records));
  }

  static void close() {}

 private:
  static std::vector<std::size_t> order_of(const std::vector<std::uint64_t>& numbers) {
    std::vector<std::size_t> order(numbers.size());
    std::ranges::iota(order, 0);
    std::ranges::sort(order, {}, [&](std::size_t at) { return numbers[at]; });
    return order;
  }
};

/// For windows that merge, under a fold that cannot: keeps the records, and folds them at each firing.
template <class In, class Fold>
class Replaying : public Keeping<In> {
 public:
  using Recipe = Fold::Recipe;

  Replaying(const Recipe& recipe, const TaskInfo& info) : Keeping<In>({}, info), fold_(recipe, info) {}

  void show(Kept<In>& kept, auto use) {
    Keeping<In>::show(kept, [&](const std::vector<In>& records) {
      In record = records.front();
      typename Fold::Total total = fold_.create(record, 0);
      for (std::size_t at = 1; at < records.size(); ++at) fold_.add(total, record = records[at], at);
      use(std::as_const(total));
    });
  }

  void close() { fold_.close(); }

 private:
  Fold fold_;
};

}  // namespace weir::detail
