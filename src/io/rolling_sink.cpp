#include "io/rolling_sink.h"

#include "base/errors.h"
#include "io/rolling_folder.h"

namespace weir::detail {
namespace {

class RollingWriter final : public Operator {
 public:
  RollingWriter(const Placement& placement, std::shared_ptr<RollingFolder> folder, LineFormat format,
                std::string header, RollOptions options)
      : Operator(placement),
        folder_(std::move(folder)),
        format_(std::move(format)),
        header_(std::move(header)),
        options_(options) {}

  void push(int, Batch& batch) override {
    constexpr std::size_t block = 128 << 10;
    if (batch.size() == 0) return;
    if (!file_) open();
    format_(batch, lines_);
    if (part_.size + lines_.size() >= options_.size) return roll();
    if (lines_.size() >= block) write();
  }

  Time tick(Time now) override {
    if (now >= due_) roll();
    return due_;
  }

  void finish() override { roll(); }

  void snapshot(const Barrier& barrier) override {
    if (barrier.seals) roll();
    std::vector<StatePiece> drafts;
    if (file_) {
      write();
      drafts.push_back({encode(part_)});
    }
    journal()->keep(StateKind::drafts, std::move(drafts));
    next_barrier_ = barrier.number + 1;
  }

 private:
  void open() {
    part_ = folder_->new_part();
    file_ = task().files.create(folder_->path_of(part_));
    due_ = later_by(task().now(), options_.age.count());
    lines_.write(header_);
  }

  void write() {
    file_->append(lines_.view());
    part_.size += lines_.size();
    lines_.clear();
  }

  void roll() {
    if (!file_) return;
    write();
    std::exchange(file_, nullptr)->close();
    due_ = latest;
    if (folder_->finish_part(part_, next_barrier_) && journal()) journal()->keep(StateKind::commits, {{encode(part_)}});
  }

  std::shared_ptr<RollingFolder> folder_;
  LineFormat format_;
  std::string header_;
  RollOptions options_;
  StagedPart part_;
  std::unique_ptr<OutputFile> file_;  // null until there is a record for it
  ByteWriter lines_;
  Time due_ = latest;
  std::uint64_t next_barrier_ = 1;
};

}  // namespace

Logic rolling_sink(std::shared_ptr<FileSystem> files, const std::string& folder, std::uint64_t run, LineFormat format,
                   std::string header, RollOptions options) {
  if (options.size == 0 || options.age <= Duration(0))
    fail("the size and the age at which files roll must be positive");
  auto output = std::make_shared<RollingFolder>(std::move(files), folder, run);
  return {.make = factory<RollingWriter>(output, std::move(format), std::move(header), options),
          .committer = output,
          .states = {{StateKind::commits, schema_of<StagedPart>}, {StateKind::drafts, schema_of<StagedPart>}}};
}

}  // namespace weir::detail
