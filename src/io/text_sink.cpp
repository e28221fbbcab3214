#include "io/text_sink.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/errors.h"
#include "io/output_folder.h"

namespace weir::detail {
namespace {

class PartWriter final : public Operator {
 public:
  PartWriter(const Placement& placement, const std::shared_ptr<OutputFolder>& folder, LineFormat format,
             const std::string& header)
      : Operator(placement), format_(std::move(format)) {
    const std::string path = folder->staged_part(placement.info);
    task().files.remove(path);  // An earlier try of this task may have left it.
    file_ = task().files.create(path);
    lines_.write(header);
  }

  void push(int, Batch& batch) override {
    constexpr std::size_t block = 128 << 10;
    format_(batch, lines_);
    if (lines_.size() >= block) write();
  }

  void finish() override {
    write();
    file_->close();
  }

 private:
  void write() {
    file_->append(lines_.view());
    lines_.clear();
  }

  std::unique_ptr<OutputFile> file_;
  LineFormat format_;
  ByteWriter lines_;
};

class Printer final : public Operator {
 public:
  Printer(const Placement& placement, LineFormat format) : Operator(placement), format_(std::move(format)) {}

  void push(int, Batch& batch) override {
    lines_.clear();
    format_(batch, lines_);
    print_lines(lines_.view());
  }

 private:
  LineFormat format_;
  ByteWriter lines_;
};

}  // namespace

Logic text_sink(std::shared_ptr<FileSystem> files, const std::string& folder, std::uint64_t run, LineFormat format,
                std::string header) {
  auto output = std::make_shared<OutputFolder>(std::move(files), folder, run);
  return {.make = factory<PartWriter>(output, std::move(format), std::move(header)), .committer = output};
}

Logic print_sink(LineFormat format) { return {.make = factory<Printer>(std::move(format))}; }

// Through stdio, whose lock keeps each call whole, and whose buffer keeps the program's own output in order.
void print_lines(std::string_view lines) {
  if (std::fwrite(lines.data(), 1, lines.size(), stdout) < lines.size() || std::fflush(stdout) != 0) {
    fail_system(errno, "write to", "standard output");
  }
}

}  // namespace weir::detail
