#include "support/helpers.h"
#include "weir/context.h"
#include "weir/decimal.h"

namespace weir::test {
namespace {

struct Sale {
  int id;
  std::string shop_name;
  std::optional<Decimal<2>> price;
  std::chrono::year_month_day day;
};

std::vector<std::string> read_sales(const std::string& text, int partitions = 1) {
  const TempFolder folder;
  return Context().csv_file<Sale>(folder.write("in.csv", text), {}, partitions).map(to_string<Sale>).collect();
}

TEST(Csv, FilesAsPeopleSaveThemGiveTheSameRows) {
  for (const char* text :
       {"1,North,2.50,2024-01-31,\n-2,\"a \"\"b\"\", c\",,2024-02-29",
        "\xef\xbb\xbf\r\n 1 ; North ;2.5;2024/1/31\r\n;;;\r\n; ;;\r\n-2;\"a \"\"b\"\", c\";;2024-02-29 00:00\r\n\r\n",
        "Sales report\n\nDAY\tnote\tShop Name\tid\tprice\n2024-01-31\tx\tNorth\t+1\t2.500\n2024-02-29\t\ta \"b\", "
        "c\t-2.0\t\n"}) {
    for (const int partitions : {1, 3, 200}) {
      EXPECT_THAT(read_sales(text, partitions),
                  ElementsAre("(1,North,2.50,2024-01-31)", "(-2,a \"b\", c,null,2024-02-29)"))
          << text;
    }
  }
}

TEST(Csv, WhatCannotBeReadRightIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"3000000000,a,1,2024-01-31", "column 1 (id), \"3000000000\" is out of the field's range"},
      {"1.5,a,1,2024-01-31", "is not a whole number"},
      {"3.000,a,1,2024-01-31", "may mark thousands"},
      {",a,1,2024-01-31", "is empty"},
      {"1,a,1.234,2024-01-31", "more decimal places"},
      {"1,a,1,01/02/2024", "the year must come first"},
      {"1,a,1,2023-02-29", "not a day of the calendar"},
      {"1,a,1", "has 3 cells"},
      {"1,\"a\nb\",1,2024-01-31", "cannot hold a line break"}};
  for (const auto& [row, cause] : mistakes) {
    EXPECT_THAT(error_of([&] { read_sales("1,a,1,2024-01-31\n\n" + row); }),
                AllOf(HasSubstr("line 3 of"), HasSubstr(cause)));
  }
  EXPECT_THAT(error_of([] { read_sales("id,shop,price,day\n"); }), HasSubstr("no column named shop_name"));
  EXPECT_THAT(error_of([] { read_sales("1,a,1,2024-01-31\nid,shop_name,price,day\n"); }), HasSubstr("could be a row"));
  EXPECT_THAT(error_of([] { read_sales("1,a,,2024-01-31\nid,shop_name,price,day\n"); }), HasSubstr("could be a row"));
  EXPECT_THAT(read_sales("Sales,,,\nid,shop_name,price,day\n1,a,,2024-01-31"), ElementsAre("(1,a,null,2024-01-31)"));
}

using Mixed = std::tuple<long, double, std::optional<std::string>>;

TEST(Csv, WhatItWritesReadsBackExactly) {
  Random random(1);
  std::vector<Mixed> rows{{0, 0, "a;b;c"}};
  for (long row = 0; row < 20'000; ++row) {
    const auto number = static_cast<long>(hash(row)) >> random.between(0, 63);
    const double real = static_cast<double>(number % 100'000'000) / random.pick(std::array{1, 10, 1000, 7});
    rows.emplace_back(
        number, real,
        random.one_in(4) ? std::nullopt : std::optional(random.pick(std::array{"", " a", "b,\"c\"", "é"})));
  }
  const TempFolder folder;
  Context ctx;
  ctx.parallelize(rows, 3).write_csv(folder.path());
  EXPECT_TRUE(ctx.csv_file<Mixed>(folder.path()).collect() == rows);
}

}  // namespace
}  // namespace weir::test
