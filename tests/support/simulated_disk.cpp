#include "support/simulated_disk.h"

#include <cerrno>
#include <filesystem>

#include "base/errors.h"
#include "support/helpers.h"

namespace weir::test {

using detail::fail_system;
using Path = std::filesystem::path;

struct SimulatedDisk::Node {
  void lose(Loss loss) {
    bytes = synced_bytes;
    if (loss == Loss::everything) names = synced_names;
    synced_names = names;
    for (const auto& [name, node] : names) node->lose(loss);
  }

  bool is_folder = false;
  std::string bytes{};
  std::string synced_bytes{};
  std::map<std::string, NodePtr> names{};
  std::map<std::string, NodePtr> synced_names{};
};

class SimulatedDisk::Handle final : public TemporaryFile {
 public:
  Handle(SimulatedDisk& disk, NodePtr node) : disk_(disk), node_(std::move(node)) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    const auto lock = disk_.begin("read");
    return offset < node_->bytes.size() ? node_->bytes.copy(into.data(), into.size(), offset) : 0;
  }

  void append(std::string_view bytes) override {
    const auto lock = disk_.begin("append");
    node_->bytes += bytes.substr(0, disk_.full_ ? bytes.size() / 2 : bytes.size());
    if (disk_.full_) fail_system(ENOSPC, "write", "a file");
  }

  void close() override { disk_.begin("close"); }

 private:
  SimulatedDisk& disk_;
  NodePtr node_;
};

SimulatedDisk::SimulatedDisk() : root_(std::make_shared<Node>(true)) {}

void SimulatedDisk::set_fault(Fault fault) {
  const std::scoped_lock lock(mutex_);
  fault_ = std::move(fault);
}

void SimulatedDisk::lose_power(Loss loss) { root_->lose(loss); }

void SimulatedDisk::write(const std::string& path, std::string_view bytes) {
  create(path)->append(bytes);
  sync(path);
  sync(Path(path).parent_path());
}

std::vector<std::string> SimulatedDisk::part_lines(const std::string& folder) {
  std::vector<std::string> lines;
  if (const NodePtr found = find(folder)) {
    for (const auto& [name, node] : found->names) {
      if (name.starts_with("part-")) lines.append_range(lines_of(node->bytes));
    }
  }
  return lines;
}

std::unique_lock<std::mutex> SimulatedDisk::begin(std::string_view operation, bool needs_room) {
  std::unique_lock lock(mutex_);
  full_ = fault_ && fault_(operation);
  if (full_ && needs_room) fail_system(ENOSPC, operation, "a file");
  return lock;
}

SimulatedDisk::NodePtr SimulatedDisk::find(const std::string& path) const {
  NodePtr node = root_;
  for (const Path& name : Path(path).relative_path()) {
    if (!node->names.contains(name)) return nullptr;
    node = node->names.at(name);
  }
  return node;
}

SimulatedDisk::NodePtr SimulatedDisk::require(const std::string& path) const {
  NodePtr node = find(path);
  if (!node) fail_system(ENOENT, "find", path);
  return node;
}

SimulatedDisk::NodePtr& SimulatedDisk::entry(const std::string& path) const {
  return require(Path(path).parent_path())->names[Path(path).filename()];
}

std::optional<FileStatus> SimulatedDisk::status(const std::string& path) {
  const auto lock = begin("status");
  const NodePtr node = find(path);
  if (!node) return std::nullopt;
  return FileStatus{node->is_folder ? FileStatus::Kind::folder : FileStatus::Kind::file, node->bytes.size()};
}

std::vector<std::string> SimulatedDisk::list(const std::string& folder) {
  const auto lock = begin("list");
  std::vector<std::string> names;
  for (const auto& [name, node] : require(folder)->names) names.push_back(name);
  return names;
}

std::unique_ptr<InputFile> SimulatedDisk::open(const std::string& path) {
  const auto lock = begin("open");
  return std::make_unique<Handle>(*this, require(path));
}

std::unique_ptr<OutputFile> SimulatedDisk::create(const std::string& path) {
  const auto lock = begin("create", true);
  if (find(path)) fail_system(EEXIST, "create", path);
  return std::make_unique<Handle>(*this, entry(path) = std::make_shared<Node>());
}

std::unique_ptr<TemporaryFile> SimulatedDisk::create_temporary(const std::string&) {
  const auto lock = begin("create_temporary", true);
  return std::make_unique<Handle>(*this, std::make_shared<Node>());
}

void SimulatedDisk::create_folder(const std::string& path) {
  const auto lock = begin("create_folder");
  if (!find(path) && full_) fail_system(ENOSPC, "create", path);
  if (!find(path)) entry(path) = std::make_shared<Node>(true);
}

void SimulatedDisk::rename(const std::string& from, const std::string& to) {
  const auto lock = begin("rename", true);
  const NodePtr node = require(from);
  entry(to) = node;
  require(Path(from).parent_path())->names.erase(Path(from).filename());
}

void SimulatedDisk::remove(const std::string& path) {
  const auto lock = begin("remove");
  if (find(path)) require(Path(path).parent_path())->names.erase(Path(path).filename());
}

void SimulatedDisk::truncate(const std::string& path, std::uint64_t size) {
  const auto lock = begin("truncate");
  require(path)->bytes.resize(size);
}

void SimulatedDisk::sync(const std::string& path) {
  const auto lock = begin("sync", true);
  const NodePtr node = require(path);
  node->synced_bytes = node->bytes;
  // A rename is one step, so the name that it took away does not come back.
  node->synced_names = node->names;
  for (const auto& [name, folder] : node->names) {
    std::erase_if(folder->synced_names, [&](const auto& old) {
      return std::ranges::any_of(node->names, [&](const auto& now) { return now.second == old.second; });
    });
  }
}

std::unique_ptr<FolderLock> SimulatedDisk::lock(const std::string&) {
  begin("lock");
  return std::make_unique<FolderLock>();
}

}  // namespace weir::test
