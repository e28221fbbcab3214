#include <atomic>
#include <filesystem>

#include "support/helpers.h"
#include "support/watched_files.h"
#include "weir/context.h"

namespace weir::test {
namespace {

TEST(WriteText, WritesAPartPerPartitionAndThenSuccess) {
  const TempFolder folder;
  Context().parallelize({std::pair(1, "one"), std::pair(2, "two")}, 3).write_text(folder / "deep/out");
  EXPECT_THAT(names_in(folder / "deep/out"), ElementsAre("_SUCCESS", "part-00000", "part-00001", "part-00002"));
  EXPECT_THAT(part_lines(folder / "deep/out"), ElementsAre("(1,one)", "(2,two)"));
}

TEST(WriteText, NeverTouchesAnotherRunsOutput) {
  const TempFolder folder;
  Context ctx;
  ctx.parallelize({"first"}).write_text(folder.path());
  const auto names = names_in(folder.path());
  EXPECT_THAT(error_of([&] { ctx.parallelize({"second"}).write_text(folder.path()); }), HasSubstr("already holds"));
  EXPECT_THAT(error_of([&] { ctx.parallelize({"second"}).write_text(folder / "_SUCCESS"); }),
              HasSubstr("not a folder"));
  EXPECT_EQ(names_in(folder.path()), names);
  EXPECT_THAT(part_lines(folder.path()), ElementsAre("first"));
}

TEST(WriteText, OfTwoRunsIntoOneFolderTheFirstToFinishWins) {
  const TempFolder folder;
  const auto files = std::make_shared<WatchedFiles>([&](std::string_view operation, const std::string& path) {
    if (operation == "create" && path.ends_with("_COMMITTING"))
      Context().parallelize({"quick"}).write_text(folder.path());
  });
  EXPECT_THAT(error_of([&] { Context({.file_system = files}).parallelize({"slow"}).write_text(folder.path()); }),
              HasSubstr("already holds"));
  EXPECT_THAT(part_lines(folder.path()), ElementsAre("quick"));
  EXPECT_THAT(names_in(folder.path()), AllOf(testing::Contains("_SUCCESS"), Not(testing::Contains("_COMMITTING"))));
}

TEST(WriteText, WhicheverOperationFailsTheJobLeavesNothing) {
  int faults = 0;
  for (bool fired = true; fired; ++faults) {
    const TempFolder folder;
    const std::string input = folder.write("in", "a\nb\nc\n");
    std::atomic<int> operations = 0;
    const auto files = std::make_shared<WatchedFiles>([&](std::string_view, const std::string&) {
      if (operations++ == faults) throw Error("injected fault");
    });
    try {
      Context ctx({.parallelism = 2, .file_system = files});
      const auto lines = ctx.text_stream(input);
      lines.write_text(folder / "one");
      lines.write_text(folder / "two");
      ctx.execute();
      fired = false;
      ASSERT_LE(operations, faults);
      for (const char* output : {"one", "two"})
        EXPECT_THAT(sorted(part_lines(folder / output)), ElementsAre("a", "b", "c"));
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("injected fault"));
      for (const char* output : {"one", "two"}) {
        EXPECT_TRUE(!std::filesystem::exists(folder / output) || names_in(folder / output).empty())
            << "fault " << faults;
      }
    }
  }
  EXPECT_GT(faults, 30);
}

}  // namespace
}  // namespace weir::test
