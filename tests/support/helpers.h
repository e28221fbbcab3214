#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace weir::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

template <class T>
std::vector<T> sorted(std::vector<T> items) {
  std::ranges::sort(items);
  return items;
}

template <class T>
std::vector<std::string> strings(const std::vector<T>& items) {
  return {items.begin(), items.end()};
}

/// The message of the `weir::Error` that `action` throws. The test fails if it throws none.
std::string error_of(const std::function<void()>& action);

/// Waits for up to a minute. For what must happen soon, on a machine of any speed.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

/// Runs `action` on a thread whose stack would not survive recursion on a large graph.
void on_small_stack(const std::function<void()>& action);

/// 0, 1, ... up to but not including `count`.
std::vector<long> count_to(long count);

std::vector<std::string> lines_of(std::string_view text);

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  /// Both ends included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int odds) { return between(1, odds) == 1; }

  template <class Items>
  auto pick(const Items& items) {
    return items[engine_() % std::size(items)];
  }

 private:
  std::mt19937 engine_;
};

/// A folder that goes, with all that it holds, at the end of the test.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

  /// Returns the file's path. Makes the folders on the way.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);

/// In name order, hidden ones included.
std::vector<std::string> names_in(const std::string& folder);

/// The lines of a folder's `part-*` files, in name order.
std::vector<std::string> part_lines(const std::string& folder);

}  // namespace weir::test
