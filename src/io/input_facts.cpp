#include "io/input_facts.h"

#include <map>

#include "base/errors.h"
#include "base/files.h"
#include "base/xxh3.h"
#include "weir/codec.h"

namespace weir::detail {
namespace {

constexpr std::uint64_t sample_bytes = 4 << 10;

/// Inputs up to this size in all are read whole, which spares them the doubt that a new time casts.
constexpr std::uint64_t small_input = 16 << 20;

std::uint64_t digest(FileSystem& files, const ListedFile& listed, bool whole) {
  const std::unique_ptr<InputFile> file = files.open(listed.path);
  std::string room(whole ? listed.size : sample_bytes, '\0');
  if (whole) return xxh3(read_fully(*file, 0, room), 0);
  std::uint64_t seed = 0;
  for (const std::uint64_t offset : {std::uint64_t{0}, listed.size / 2, listed.size - sample_bytes})
    seed = xxh3(read_fully(*file, offset, room), seed);
  return seed;
}

}  // namespace

std::vector<std::string> gather_facts(FileSystem& files, const Listing& listing) {
  const bool is_small = total_size(listing) <= small_input;
  std::vector<std::string> facts;
  for (const ListedFile& file : listing) {
    const bool whole = is_small || file.size <= 3 * sample_bytes;
    // One that has been read may have been cleared away.
    const std::uint64_t sum = files.status(file.path) ? digest(files, file, whole) : 0;
    facts.push_back(encode(InputFact{file.name, file.size, file.modified, sum, whole}));
  }
  return facts;
}

std::vector<std::optional<std::uint64_t>> find_files(std::span<const std::string> facts, const Listing& listing) {
  std::map<std::string_view, std::optional<std::uint64_t>> by_name;
  for (std::uint64_t at = 0; at < listing.size(); ++at) by_name[listing[at].name] = at;
  std::vector<std::optional<std::uint64_t>> places;
  for (const std::string& fact : facts) {
    const auto found = by_name.find(decode<InputFact>(fact).name);
    places.push_back(found == by_name.end() ? std::nullopt : found->second);
  }
  return places;
}

void check_facts(FileSystem& files, std::span<const std::string> facts, std::span<const std::uint64_t> unfinished,
                 const Listing& listing, bool forced) {
  const std::vector<std::optional<std::uint64_t>> places = find_files(facts, listing);
  const auto refuse_missing = [&](std::size_t at) {
    const std::string name = decode<InputFact>(facts[at]).name;
    name.empty() ? fail("its input was one file, and is now a folder") : fail("its input ", name, " is gone");
  };
  for (const std::uint64_t file : unfinished) {
    if (!places.at(file)) refuse_missing(file);
  }
  // A file in place of a folder, or the reverse, is another input and not this one less what has been read.
  const bool is_one_file = !listing.empty() && listing.front().name.empty();
  if (!places.empty() && !places[0] && (is_one_file || decode<InputFact>(facts[0]).name.empty())) refuse_missing(0);

  for (std::size_t at = 0; at < facts.size(); ++at) {
    if (!places[at]) continue;
    const auto fact = decode<InputFact>(facts[at]);
    const ListedFile& now = listing[*places[at]];
    if (now.size != fact.size) fail(now.path, " has changed: it had ", fact.size, " bytes, and has ", now.size);
    if (digest(files, now, fact.digest_is_whole) != fact.digest) fail(now.path, " has changed: its bytes differ");
    if (now.modified != fact.modified && !fact.digest_is_whole && !forced)
      fail(now.path, " may have changed, since it has been written to; if it is only a copy, pass --force-restore");
  }
}

}  // namespace weir::detail
