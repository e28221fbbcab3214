#include <map>
#include <ranges>
#include <set>

#include "base/strings.h"
#include "support/helpers.h"
#include "support/killing.h"
#include "support/process.h"

namespace weir::test {
namespace {

using detail::concat;
using Lines = std::vector<std::string>;

struct Bid {
  long auction;
  long bidder;
  long price;
  long time;
};

class StreamWorkloads : public testing::Test {
 protected:
  StreamWorkloads() {
    std::string text;
    for (long row = 0; row < 200'000; ++row) {
      const Bid& bid = bids.emplace_back(row / 100 + random.between(0, 30), row / 40 + random.between(0, 900),
                                         random.between(1, 999), start + 5 * row - random.between(0, 1999));
      text += concat(bid.auction, ',', bid.bidder, ',', bid.price, ',', bid.time, '\n');
    }
    folder.write("bids", text);
  }

  void expect_rows(const char* name, Lines expected, const Lines& more = {}) const {
    ASSERT_GT(expected.size(), 100);
    std::ranges::sort(expected);
    for (const char* option : {"--parallelism=1", "--parallelism=7", "--parallelism=64", "--mode=batch"}) {
      Lines command{program(name), "--input", folder / "bids", "--output", folder / option, option};
      command.append_range(more);
      const Outcome outcome = run(command);
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      EXPECT_TRUE(sorted(part_lines(folder / option)) == expected) << option;
    }
    Lines command{program(name), "--input", folder / "bids"};
    command.append_range(more);
    expect_rows_despite_kills(command, expected);
  }

  static constexpr long start = 1'700'000'000'000;
  Random random{1};
  TempFolder folder;
  std::vector<Bid> bids;
};

TEST_F(StreamWorkloads, Window) {
  std::map<std::pair<long, long>, std::multiset<long>> prices;
  for (const Bid& bid : bids) {
    for (long step = 1; step <= 5; ++step) prices[{(bid.time / 2000 + step) * 2000, bid.auction}].insert(bid.price);
  }
  Lines rows;
  for (const auto& [window, all] : prices)
    rows.push_back(concat(window.first, ',', window.second, ',', all.size(), ',', *all.rbegin()));
  expect_rows("window", rows);
}

TEST_F(StreamWorkloads, Session) {
  std::map<long, std::multiset<long>> times;
  for (const Bid& bid : bids) times[bid.bidder].insert(bid.time);
  Lines rows;
  for (const auto& [bidder, all] : times) {
    for (const auto session : std::views::chunk_by(all, [](long before, long time) { return time - before <= 10'000; }))
      rows.push_back(
          concat(bidder, ',', session.front(), ',', session.back() + 10'000, ',', std::ranges::distance(session)));
  }
  expect_rows("session", rows);
}

TEST_F(StreamWorkloads, IntervalJoin) {
  std::string text;
  std::vector<long> opened;
  for (long auction = 0; auction < 2040; ++auction)
    text += concat(auction, ",0,", auction % 20, ",900,",
                   opened.emplace_back(start + 500 * (auction - 30) - random.between(0, 1999)), '\n');
  Lines rows;
  for (const auto& [auction, bidder, price, time] : bids) {
    if (price >= 900 && time >= opened[auction] && time <= opened[auction] + 10'000)
      rows.push_back(concat(auction, ',', auction % 20, ',', bidder, ',', price, ',', time));
  }
  expect_rows("interval_join", rows, {"--input2", folder.write("auctions", text)});
}

Lines output_of(const char* name, std::string_view input, const Lines& more = {}) {
  const TempFolder folder;
  Lines command{program(name), "--input", folder.write("in.csv", input)};
  command.append_range(more);
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return lines_of(outcome.out);
}

TEST(StreamExamples, Fraud) {
  EXPECT_THAT(output_of("fraud",
                        "card,cents,time\n"
                        "a,50,2026-01-01 10:00:00\nb,50,2026-01-01 10:00:01\nc,50,2026-01-01 10:00:02\n"
                        "c,2000,2026-01-01 10:00:03\nc,90000,2026-01-01 10:00:04\n"
                        "a,90000,2026-01-01 10:00:59\nb,90000,2026-01-01 10:01:02\n"),
              ElementsAre(testing::StartsWith("(a,90000,")));
}

TEST(StreamExamples, Sessionise) {
  const TempFolder folder;
  output_of("sessionise",
            "u,/b,2026-01-01 10:00:30\nu,/a,2026-01-01 10:00:00\nu,/c,2026-01-01 10:30:00\nu,/d,2026-01-01 11:00:01\n",
            {"--output", folder.path(), "--parallelism", "1"});
  EXPECT_THAT(part_lines(folder / "visits"), ElementsAre("visitor,start,clicks,entry,exit",
                                                         testing::EndsWith(",3,/a,/c"), testing::EndsWith(",1,/d,/d")));
}

TEST(StreamExamples, TopN) {
  std::string views;
  for (const char* page : {"d", "b", "b", "a", "c", "c", "c"}) views += concat(page, ",2026-01-01 10:59:59\n");
  using testing::EndsWith;
  EXPECT_THAT(output_of("top_n", views + "d,2026-01-01 11:00:00\n"),
              ElementsAre(EndsWith(",1,c,3)"), EndsWith(",2,b,2)"), EndsWith(",3,a,1)"), EndsWith(",1,d,1)")));
}

TEST(StreamExamples, Enrichment) {
  const TempFolder folder;
  EXPECT_THAT(sorted(output_of("enrichment", "1,DE,500\n2,DE,50\n3,FR,500\n",
                               {"--rules", folder.write("rules", "DE 10 old\nDE 100 review\n")})),
              ElementsAre("(1,review)", "(2,ordinary)", "(3,ordinary)"));
}

TEST(StreamExamples, Profiles) {
  const TempFolder folder;
  output_of("profiles", "999\n998\n5\n998\n", {"--output", folder / "out"});
  EXPECT_THAT(sorted(part_lines(folder / "out")), ElementsAre("998,2,108782", "999,1,499"));
}

TEST(StreamExamples, Metering) {
  Lines lines = lines_of(run({program("metering")}).out);
  ASSERT_EQ(lines.back(), "300000 requests");
  lines.pop_back();
  long bytes = 0;
  for (const std::string& line : lines) bytes += std::stol(line.substr(line.find(',') + 1));
  EXPECT_EQ(bytes, 3'000'000);
}

}  // namespace
}  // namespace weir::test
