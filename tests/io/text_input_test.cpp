#include <sys/stat.h>

#include <filesystem>
#include <future>
#include <set>
#include <thread>

#include "io/line_cutter.h"
#include "support/helpers.h"
#include "support/tcp_server.h"
#include "weir/context.h"

namespace weir::test {
namespace {

struct Document {
  std::string bytes;
  std::vector<std::string> lines;
};

Document random_document(Random& random, int most_lines, int longest) {
  Document document{random.one_in(4) ? "\xef\xbb\xbf" : "", {}};
  for (int count = random.between(1, most_lines); count > 0; --count) {
    std::string& line = document.lines.emplace_back();
    for (int size = random.one_in(4) ? 0 : random.between(1, longest); size > 0; --size)
      line += random.pick(std::array{"a", " ", "é", "中"});
    const bool would_merge = line.empty() && document.bytes.ends_with('\r');
    const bool unfinished = count == 1 && !line.empty() && random.one_in(2);
    document.bytes += line + (unfinished ? "" : would_merge ? "\r" : random.pick(std::array{"\n", "\r\n", "\r"}));
  }
  return document;
}

TEST(TextFile, GivesTheSameLinesAtEverySplit) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const TempFolder folder;
    std::vector<std::string> expected;
    for (int file = 0, files = random.between(1, 3); file < files; ++file) {
      const Document document = seed % 10 == 0 ? random_document(random, 6, 200'000) : random_document(random, 12, 30);
      folder.write(std::to_string(file), document.bytes);
      folder.write(std::to_string(file) + "-empty", "");
      expected.append_range(document.lines);
    }
    Context ctx({.parallelism = random.between(1, 9), .force_encoding = random.one_in(2)});
    ASSERT_TRUE(strings(ctx.text_file(folder.path(), random.pick(std::array{1, 2, 7, 500})).collect()) == expected)
        << "seed " << seed;
    ASSERT_TRUE(sorted(strings(ctx.text_stream(folder.path()).collect())) == sorted(expected)) << "seed " << seed;
  }
}

TEST(TextFile, ReadsFoldersInNameOrderAndSkipsHiddenNames) {
  const TempFolder folder;
  for (const char* name : {"b/2", "b/1", "a", "c", "_SUCCESS", ".crc", "_temporary/part"}) folder.write(name, name);
  EXPECT_THAT(Context().text_file(folder.path()).collect(), ElementsAre("a", "b/1", "b/2", "c"));
}

TEST(TextFile, LinesThatAFunctionKeepsStayGood) {
  const TempFolder folder;
  Random random(4);
  const Document document = random_document(random, 30'000, 60);
  std::vector<Text> kept;
  Context ctx({.parallelism = 1});
  ctx.text_stream(folder.write("in", document.bytes)).sink([&](Text&& line) { kept.push_back(std::move(line)); });
  ctx.execute();
  EXPECT_TRUE(strings(kept) == document.lines);
}

TEST(TextFile, WhatCannotBeReadIsNamed) {
  const TempFolder folder;
  Context ctx;
  const auto listing_error = [&](const std::string& path) {
    return error_of([&] { std::ignore = ctx.text_file(path); });
  };
  EXPECT_THAT(listing_error(folder / "typo"), HasSubstr("typo: there is no such file"));
  EXPECT_THAT(listing_error(folder.path()), HasSubstr("holds no files"));
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(listing_error(folder / "pipe"), HasSubstr("pipe or device"));
  std::filesystem::create_directory_symlink(".", folder / "loop");
  EXPECT_THAT(listing_error(folder.path()), HasSubstr("symbolic links"));

  const auto lines = ctx.text_file(folder.write("in", "one\ntwo\n"), 1);
  folder.write("in", "one\n");
  EXPECT_THAT(error_of([&] { lines.collect(); }), AllOf(HasSubstr(folder / "in"), HasSubstr("shrunk")));
}

TEST(TextFile, TextThatIsNotUtf8IsRefusedWithItsLineUnlessAskedFor) {
  const TempFolder folder;
  const std::string path = folder.write("in", "one\ntwo\nthree\ncaf\xe9\nfive\n");
  Context ctx;
  for (const int partitions : {1, 3, 20}) {
    EXPECT_THAT(error_of([&] { ctx.text_file(path, partitions).collect(); }),
                AllOf(HasSubstr("on line 4 of " + path), HasSubstr("not UTF-8")));
  }
  EXPECT_EQ(ctx.text_file(path, 1, {.require_utf8 = false}).collect()[3], "caf\xe9");
}

TEST(TextFile, ALineBeyondTheLimitIsRefused) {
  const TempFolder folder;
  const std::string path = folder.write("in", "short\n");
  std::filesystem::resize_file(path, detail::line_limit + (1 << 20));
  EXPECT_THAT(error_of([&] { Context().text_file(path, 1).collect(); }),
              AllOf(HasSubstr("on line 2 of"), HasSubstr("limit of 256 MiB")));
}

TEST(LineCutter, GivesTheSameLinesHoweverTheBytesArrive) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Document document = random_document(random, 12, 30);
    const std::string delimiter = seed % 2 ? "\n" : "||-";
    if (delimiter != "\n") {
      document.bytes.clear();
      for (std::string& line : document.lines)
        document.bytes += (line += random.pick(std::array{"", "|", "\r\n"})) + delimiter;
    }
    std::vector<std::string> lines;
    detail::MemoryBudget budget(1 << 20);
    detail::LineCutter cutter(budget, delimiter, {}, [&](std::span<const std::string_view> cut) {
      lines.append_range(strings(std::vector(std::from_range, cut)));
    });
    for (std::size_t count = 1; count > 0; cutter.add(count)) {
      const std::span<char> space = cutter.space(random.between(1, 5));
      count = document.bytes.copy(space.data(), space.size(), cutter.next_read());
    }
    ASSERT_EQ(lines, document.lines) << "seed " << seed;
  }
}

TEST(Socket, AConnectionThatIsResetFailsTheJob) {
  TcpServer server;
  Context ctx({.parallelism = 1});
  std::promise<void> first;
  ctx.socket_text("127.0.0.1", server.port(), ";").sink([&](const Text& record) {
    EXPECT_EQ(record, "a\nb");
    first.set_value();
  });
  const std::jthread peer([&] {
    server.send("a\nb;cut sh");
    first.get_future().wait();
    server.reset_connection();
  });
  EXPECT_THAT(error_of([&] { ctx.execute(); }), HasSubstr("Connection reset"));
}

}  // namespace
}  // namespace weir::test
