// The three pages with the most views in each hour: one window counts, and a second ranks its results.
#include <weir/weir.h>

using namespace std::chrono_literals;

namespace {

struct View {
  weir::Text page;
  weir::Timestamp time;
};

using Count = weir::Windowed<weir::Text, long>;
using Ranked = std::tuple<weir::Timestamp, int, weir::Text, long>;

void rank(weir::Window hour, std::vector<Count> counts, weir::Emitter<Ranked>& out) {
  const int places = std::min(3, static_cast<int>(counts.size()));
  std::ranges::partial_sort(counts, counts.begin() + places, {},
                            [](const Count& count) { return std::pair(-count.value, count.key.view()); });
  for (int place = 0; place < places; ++place) out({hour.start, place + 1, counts[place].key, counts[place].value});
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  const weir::Program program{
      "Prints (hour,place,page,views) for the top three of each hour.",
      {weir::required_flag("--input", input, "CSV rows of page,time, out of order by at most a minute")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.csv_stream<View>(input)
        .with_event_time(&View::time, 1min, weir::Late::drop)
        .key_by(&View::page)
        .window(weir::tumbling(1h))
        .aggregate(
            0L, [](long views, const View&) { return views + 1; }, std::plus{})
        .window_all(weir::tumbling(1h))
        .process(rank)
        .print()
        .parallelism(1);
    ctx.execute("Top pages");
  });
}
