// Keeps 64 bytes for each user, however many there are: what does not fit in memory goes to disk.

#include <weir/weir.h>

namespace {

struct Visit {
  long user;
};

struct Profile {
  long visits = 0;
  std::array<unsigned long, 7> traits{};
};

using Row = std::tuple<long, long, unsigned long>;

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{"Writes user,visits,last trait whenever user + visits is a multiple of 1000.",
                              {weir::required_flag("--input", input, "A user's number on each line"),
                               weir::required_flag("--output", output, "A new folder for the samples")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.csv_stream<Visit>(input)
        .key_by(&Visit::user)
        .flat_map(weir::with_state<Profile>([](Visit visit, Profile& profile, weir::Emitter<Row>& out) {
          unsigned long carried = visit.user;
          for (unsigned long& trait : profile.traits) carried = trait = trait * 31 + carried;
          if ((visit.user + ++profile.visits) % 1000 == 0) out({visit.user, profile.visits, carried >> 1});
        }))
        .uid("profiles")
        .write_csv(output);
    ctx.execute("Profiles");
  });
}
