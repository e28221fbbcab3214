// Cuts a web log into visits, which end after half an hour without a click. Clicks that come too late are set aside.
#include <weir/weir.h>

using namespace std::chrono_literals;

namespace {

struct Click {
  weir::Text visitor;
  weir::Text page;
  weir::Timestamp time;
};

struct Visit {
  weir::Text visitor;
  weir::Timestamp start;
  long clicks;
  weir::Text entry;
  weir::Text exit;
};

Visit summarise(const weir::Text& visitor, weir::Window window, const std::vector<Click>& clicks) {
  const auto [first, last] = std::ranges::minmax_element(clicks, {}, &Click::time);
  return {visitor, window.start, std::ssize(clicks), first->page, last->page};
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{
      "Writes each visit under visits/, and clicks over a minute out of order that miss theirs under late/.",
      {weir::required_flag("--input", input,
                           "CSV rows of visitor,page,time: a file, or a folder with one for each server"),
       weir::required_flag("--output", output, "A new folder")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    const weir::OutputTag<Click> late{"late"};
    auto visits = ctx.csv_stream<Click>(input)
                      .with_event_time(&Click::time, 1min, weir::Late::side_output)
                      .key_by(&Click::visitor)
                      .window(weir::sessions(30min))
                      .late_to(late)
                      .process(summarise);
    visits.write_csv(output + "/visits");
    visits.side_output(late).write_csv(output + "/late");
    ctx.execute("Visits");
  });
}
