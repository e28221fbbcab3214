#include "io/file_source.h"

#include <algorithm>

#include "base/errors.h"
#include "io/input_facts.h"
#include "io/line_cutter.h"
#include "weir/codec.h"
#include "weir/detail/runtime/range_source.h"

namespace weir::detail {
namespace {

// Large enough to spread the cost of a call, and small enough to stay in the L2 cache.
constexpr std::uint64_t usual_block = 128 << 10;

enum class Dealing { stretches, turns };

/// The files laid end to end.
struct Input {
  explicit Input(Listing listing) : files(std::move(listing)) {
    for (const ListedFile& file : files) starts.push_back(starts.back() + file.size);
  }

  std::uint64_t size() const { return starts.back(); }

  /// Adds the parts of files that lie in a range of all the bytes.
  void cut(std::uint64_t begin, std::uint64_t end, std::vector<Range>& ranges) const {
    std::size_t file = std::ranges::upper_bound(starts, begin) - starts.begin() - 1;
    for (; starts[file] < end; ++file) {
      ranges.push_back(
          {file, std::max(begin, starts[file]) - starts[file], std::min(end, starts[file + 1]) - starts[file]});
    }
  }

  Listing files;
  std::vector<std::uint64_t> starts{0};
};

/// Reads the next bytes of a range that ends at `end`. Returns false once all its lines have been emitted.
bool feed(LineCutter& cutter, InputFile& file, const ListedFile& listed, std::uint64_t end, std::uint64_t block) {
  constexpr std::uint64_t usual_line = 1 << 10;
  const std::uint64_t offset = cutter.next_read();
  const std::uint64_t wanted = std::min(block, (offset < end ? end - offset : offset - end) + usual_line);
  return cutter.read_from(file, listed.size, wanted) && cutter.progress() < end;
}

class FileSource final : public RangeSource {
 public:
  FileSource(const Placement& placement, std::shared_ptr<const Input> input, Dealing dealing, TextOptions options,
             const LineParserFactory& make_parser)
      : RangeSource(placement, deal(*input, dealing, placement)),
        input_(std::move(input)),
        parser_(make_parser(task().budget)),
        cutter_(task().budget, "\n", options, [this](auto lines) { outlet().emit(parser_->parse(lines)); }) {
    if (input_->files.empty() && !(journal() && journal()->has_saved(StateKind::inputs)))
      refuse_empty_folder("its input");
  }

  void trace(Origin& origin) override {
    if (!open_file_) return;
    const std::string& path = input_->files[*open_file_].path;
    if (!reading_) {
      origin.position = path;
      return;
    }
    parser_->trace(origin);
    try {
      origin.position = concat(cutter_.spell_line(origin.row, lines_before(*reading_)), " of ", path);
    } catch (const Error&) {
      origin.position = concat("a line after byte ", reading_->begin, " of ", path);
    }
  }

  std::string name_of(int split) const override { return input_->files[file_of(split)].path; }

 private:
  static std::vector<Range> deal(const Input& input, Dealing dealing, const Placement& placement) {
    const TaskInfo& info = placement.info;
    std::vector<Range> ranges;
    if (placement.one_reader) {
      if (info.index == 0) input.cut(0, input.size(), ranges);
    } else if (dealing == Dealing::stretches) {
      const Range stretch = share(input.size(), info.index, info.parallelism);
      input.cut(stretch.begin, stretch.end, ranges);
    } else {
      const std::uint64_t chunk = std::clamp<std::uint64_t>(input.size() / info.parallelism + 1, 1, 1 << 20);
      for (std::uint64_t begin = chunk * info.index; begin < input.size(); begin += chunk * info.parallelism) {
        input.cut(begin, std::min(begin + chunk, input.size()), ranges);
      }
    }
    return ranges;
  }

  void read(Range& range, bool glance) override {
    const ListedFile& listed = input_->files.at(range.file);
    if (!reading_ || reading_->file != range.file) {
      reading_.reset();
      if (std::exchange(open_file_, range.file) != range.file) {
        file_ = task().files.open(listed.path);
        first_record_ = parser_->start_file(*file_, listed);
      }
      range.begin = std::max(range.begin, first_record_);
      if (range.begin >= range.end) return;
      cutter_.restart(range.begin, range.end);
      reading_ = range;
    }
    if (feed(cutter_, *file_, listed, range.end, portion(glance ? 4 << 10 : usual_block))) {
      range.begin = std::max(range.begin, cutter_.progress());
    } else {
      range.begin = range.end;
      reading_.reset();
    }
  }

  std::vector<std::string> describe_inputs() override { return gather_facts(task().files, input_->files); }

  std::vector<std::optional<std::uint64_t>> find_inputs(std::span<const std::string> saved) override {
    return find_files(saved, input_->files);
  }

  /// Counted only when an error needs it.
  std::uint64_t lines_before(const Range& range) {
    LineCutter counter(task().budget, "\n", {.require_utf8 = false}, [](auto) {});
    counter.restart(0, range.begin);
    for (bool more = range.begin > 0; more;) {
      if (task().info.stop.stop_requested()) throw Cancelled();
      more = feed(counter, *file_, input_->files[range.file], range.begin, usual_block);
    }
    return counter.lines_before();
  }

  std::shared_ptr<const Input> input_;
  std::unique_ptr<LineParser> parser_;
  LineCutter cutter_;
  std::unique_ptr<InputFile> file_;
  std::optional<std::uint64_t> open_file_;
  std::uint64_t first_record_ = 0;
  std::optional<Range> reading_;  // as it was at its start
};

}  // namespace

OperatorFactory file_dataset_source(Listing listing, TextOptions options, LineParserFactory parser) {
  return factory<FileSource>(std::make_shared<const Input>(std::move(listing)), Dealing::stretches, options,
                             std::move(parser));
}

Logic file_stream_source(std::shared_ptr<FileSystem> files, Listing listing, TextOptions options,
                         LineParserFactory parser, const RecordType* type) {
  const auto input = std::make_shared<const Input>(std::move(listing));
  const auto check = [files = std::move(files), input](std::span<const std::string> facts,
                                                       std::span<const std::string> splits, bool forced) {
    check_facts(*files, facts, RangeSource::files_in(splits), input->files, forced);
  };
  return {.make = factory<FileSource>(input, Dealing::turns, options, std::move(parser)),
          .type = type,
          .states = RangeSource::states(schema_of<InputFact>),
          .check_inputs = check};
}

}  // namespace weir::detail
