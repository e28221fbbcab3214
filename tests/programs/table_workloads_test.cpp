#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <ranges>

#include "base/strings.h"
#include "support/helpers.h"
#include "support/process.h"

namespace weir::test {
namespace {

using detail::concat;
using Lines = std::vector<std::string>;

/// Runs a workload with and without room, and gives its rows to `check`.
void run_workload(const char* name, const Lines& inputs, const std::function<void(const Lines&)>& check) {
  for (const auto& [parallelism, memory] : {std::pair("1", "1GiB"), std::pair("5", "1MiB")}) {
    const TempFolder folder;
    Lines command{program(name), "--output", folder / "out", "--parallelism", parallelism, "--memory", memory};
    command.append_range(Lines{"--input", folder.write("first", inputs[0])});
    if (inputs.size() > 1) command.append_range(Lines{"--input2", folder.write("second", inputs[1])});
    const Outcome outcome = run(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    check(part_lines(folder / "out"));
  }
}

using Numbers = std::map<long, std::vector<double>>;

void expect_near(const Lines& rows, const Numbers& expected) {
  ASSERT_EQ(rows.size(), expected.size());
  for (const std::string& row : rows) {
    std::vector<double> cells;
    for (const auto cell : std::views::split(row, ',')) cells.push_back(std::stod(std::string(std::string_view(cell))));
    const auto key = static_cast<long>(cells.front());
    cells.erase(cells.begin());
    ASSERT_THAT(cells, testing::Pointwise(testing::DoubleNear(1e-7), expected.at(key))) << row;
  }
}

TEST(TableWorkloads, GroupBy) {
  Random random(1);
  std::string input;
  Numbers expected;
  for (int row = 0; row < 60'000; ++row) {
    const int key = random.between(-10'000, 10'000);
    const double value = random.between(-999, 999);
    input += concat(key, ',', static_cast<int>(value), '\n');
    std::vector<double>& sums = expected.try_emplace(key, std::vector{0.0, 0.0, value, value}).first->second;
    sums = {sums[0] + 1, sums[1] + value, std::min(sums[2], value), std::max(sums[3], value)};
  }
  run_workload("groupby", {input}, [&](const Lines& rows) { expect_near(rows, expected); });
}

TEST(TableWorkloads, Join) {
  Random random(2);
  std::string orders;
  std::string customers;
  Numbers expected;
  for (int customer = 0; customer < 5000; ++customer)
    customers += concat(customer, ",\"Name, of ", customer, "\",", customer % 7, ",0\n");
  for (int order = 0; order < 60'000; ++order) {
    const int customer = random.between(0, 6000);
    orders += concat(order, ',', customer, ',', order % 100, ",2024-02-29\n");
    if (customer >= 5000) continue;
    std::vector<double>& total = expected.try_emplace(customer % 7, 2).first->second;
    total = {total[0] + 1, total[1] + order % 100};
  }
  run_workload("join", {orders, customers}, [&](const Lines& rows) { expect_near(rows, expected); });
}

Lines lines_to_sort() {
  Lines lines;
  for (long row = 0; row < 40'000; ++row)
    lines.push_back(concat(1'000'000'000 + row * 7919 % 40'009, std::string(89, 'x')));
  return lines;
}

TEST(TableWorkloads, Sort) {
  const Lines lines = lines_to_sort();
  run_workload("sort", {detail::join(lines, "\n")}, [&](const Lines& rows) { EXPECT_TRUE(rows == sorted(lines)); });
}

TEST(TableWorkloads, SpillFilesDoNotOutliveAKilledProcess) {
  const TempFolder folder;
  const TempFolder spills;
  const std::string part = detail::join(lines_to_sort(), "\n");
  for (int copy = 0; copy < 16; ++copy) folder.write(concat("in/", copy), part);
  Process process({program("sort"), "--input", folder / "in", "--output", folder / "out", "--memory", "1MiB",
                   "--temp-dir", spills.path()});
  const auto has_spilled = [&] {
    std::error_code gone;
    return std::ranges::any_of(std::filesystem::directory_iterator(concat("/proc/", process.pid(), "/fd")),
                               [&](const auto& entry) {
                                 return std::filesystem::read_symlink(entry, gone).string().starts_with(spills.path());
                               });
  };
  ASSERT_TRUE(eventually(has_spilled));
  ::kill(process.pid(), SIGKILL);
  EXPECT_EQ(process.wait().status, -SIGKILL);
  EXPECT_THAT(names_in(spills.path()), IsEmpty());
}

TEST(TableWorkloads, PageRank) {
  Random random(3);
  std::string input;
  std::map<long, std::vector<long>> links;
  for (int edge = 0; edge < 6000; ++edge) {
    const int source = random.between(0, 2000);
    input += concat(source, ',', links[source].emplace_back(random.between(0, 2200)), '\n');
  }
  Numbers ranks;
  for (const long source : std::views::keys(links)) ranks[source] = {1};
  for (int round = 0; round < 10; ++round) {
    for (const auto& [vertex, rank] : std::exchange(ranks, {})) {
      for (const long target : links[vertex])
        ranks.try_emplace(target, 1, 0.15).first->second[0] +=
            0.85 * rank[0] / static_cast<double>(links[vertex].size());
    }
  }
  run_workload("pagerank", {input}, [&](const Lines& rows) { expect_near(rows, ranks); });
}

TEST(TableWorkloads, KMeans) {
  Random random(4);
  std::vector points(3000, std::vector<double>(8));
  for (auto& point : points) std::ranges::generate(point, [&] { return random.between(-99, 99); });
  points[9] = points[2];  // A tie, which leaves a cluster empty.
  std::string input;
  for (const auto& point : points) {
    for (int axis = 0; axis < 8; ++axis) input += concat(static_cast<int>(point[axis]), axis < 7 ? ',' : '\n');
  }
  Numbers centres;
  for (int index = 0; index < 16; ++index) centres[index] = points[index];
  for (int round = 0; round < 10; ++round) {
    Numbers sums;
    for (const auto& point : points) {
      const auto distance = [&](const auto& centre) {
        double sum = 0;
        for (const auto [a, b] : std::views::zip(point, centre.second)) sum += (a - b) * (a - b);
        return sum;
      };
      std::vector<double>& sum =
          sums.try_emplace(std::ranges::min_element(centres, {}, distance)->first, 9).first->second;
      std::ranges::transform(point, sum, sum.begin(), std::plus{});
      ++sum.back();
    }
    for (const auto& [index, sum] : sums) {
      for (int axis = 0; axis < 8; ++axis) centres[index][axis] = sum[axis] / sum.back();
    }
  }
  run_workload("kmeans", {input}, [&](const Lines& rows) { expect_near(rows, centres); });
}

}  // namespace
}  // namespace weir::test
