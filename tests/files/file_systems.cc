// Two file systems for the tests: memory:// holds its files in a map, and fragile:// is this
// machine's, but fails or dies at a chosen step. And a source that shows Relation::version().

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>

#include "graft/algebra/interfaces/simple_source.h"
#include "graft/files/file_system.h"
#include "graft/rules/loader.h"
#include "graft/rules/registry.h"

namespace graft {
namespace {

class Bytes final : public InputFile {
 public:
  explicit Bytes(std::string bytes) : bytes_(std::move(bytes)) {}
  uint64_t size() const override { return bytes_.size(); }
  void read(uint64_t offset, std::span<char> into) const override {
    if (offset + into.size() > size()) throw Error("FAILED_READ_FILE", "Read past the end.");
    bytes_.copy(into.data(), into.size(), offset);
  }

 private:
  std::string bytes_;
};

// As in an object store, a folder is only a prefix of names.
class Memory final : public FileSystem {
 public:
  std::optional<FileInfo> find(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    if (const auto file = files_.find(path); file != files_.end()) {
      return FileInfo{path, false, file->second->size()};
    }
    if (names_under(path).empty()) return std::nullopt;
    return FileInfo{path, true};
  }
  std::vector<FileInfo> list(const std::string& folder) const override {
    const std::scoped_lock lock(mutex_);
    std::set<std::string> children;
    for (const std::string& name : names_under(folder)) {
      children.insert(name.substr(0, name.find('/', folder.size() + 1)));
    }
    std::vector<FileInfo> found;
    for (const std::string& child : children) {
      if (auto info = find(child)) found.push_back(*std::move(info));
    }
    return found;
  }
  std::shared_ptr<const InputFile> open(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    return files_.at(path);
  }
  std::unique_ptr<OutputFile> create(const std::string& path) const override {
    return std::make_unique<Upload>(*this, path);
  }
  void exchange(const std::string& from, const std::string& to) const override {
    const std::scoped_lock lock(mutex_);
    const Files old = take(to);
    for (const auto& [rest, file] : take(from)) files_[to + rest] = file;
    for (const auto& [rest, file] : old) files_[from + rest] = file;
  }
  void remove(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    take(path);
  }
  Owner try_lock(const std::string& /*path*/) const override {
    auto lock = std::make_shared<std::unique_lock<std::mutex>>(writing_, std::try_to_lock);
    return lock->owns_lock() ? lock : nullptr;
  }

 private:
  using Files = std::map<std::string, std::shared_ptr<const Bytes>>;

  struct Upload final : OutputFile {
    Upload(const Memory& store, std::string name) : store(store), name(std::move(name)) {}
    void write(std::string_view more) override { bytes += more; }
    void close() override {
      const std::scoped_lock lock(store.mutex_);
      store.files_[name] = std::make_shared<Bytes>(std::move(bytes));
    }

    const Memory& store;
    std::string name;
    std::string bytes;
  };

  std::vector<std::string> names_under(const std::string& path) const {
    std::vector<std::string> names;
    for (const auto& [name, file] : files_) {
      if (name == path || name.starts_with(path + "/")) names.push_back(name);
    }
    return names;
  }
  Files take(const std::string& path) const {
    Files taken;
    for (const std::string& name : names_under(path)) {
      taken[name.substr(path.size())] = files_.extract(name).mapped();
    }
    return taken;
  }

  mutable std::recursive_mutex mutex_;
  mutable std::mutex writing_;
  mutable Files files_;
};

class Fragile final : public FileSystem {
 public:
  std::optional<FileInfo> find(const std::string& path) const override {
    auto info = local_->find(local(path));
    if (info) info->path = path;
    return info;
  }
  std::vector<FileInfo> list(const std::string& folder) const override {
    auto entries = local_->list(local(folder));
    for (FileInfo& entry : entries) entry.path.insert(0, prefix);
    return entries;
  }
  std::shared_ptr<const InputFile> open(const std::string& path) const override {
    return local_->open(local(path));
  }
  std::unique_ptr<OutputFile> create(const std::string& path) const override {
    return step().create(local(path));
  }
  void link(const std::string& file, const std::string& path) const override {
    step().link(local(file), local(path));
  }
  void make_folder_like(const std::string& model, const std::string& path) const override {
    step().make_folder_like(local(model), local(path));
  }
  void exchange(const std::string& from, const std::string& to) const override {
    step().exchange(local(from), local(to));
  }
  void remove(const std::string& path) const override { step().remove(local(path)); }
  Owner try_lock(const std::string& path) const override { return step().try_lock(local(path)); }

 private:
  static constexpr std::string_view prefix = "fragile://";

  static std::string local(const std::string& path) { return path.substr(prefix.size()); }
  static bool is_set_to(const char* variable, int number) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
    return value && value == std::to_string(number);
  }

  const FileSystem& step() const {
    const int number = ++steps_;
    if (is_set_to("DIE_AT", number)) std::raise(SIGKILL);
    if (is_set_to("FAIL_AT", number)) throw Error("TASK_WRITE_FAILED", "The disk is full.");
    return *local_;
  }

  Context context_;
  std::shared_ptr<const FileSystem> local_ = file_system_for("/", context_);
  mutable std::atomic<int> steps_ = 0;
};

// One row: the version of a table of JSON files.
struct Version final : DataSource {
  struct Row final : TableScan {
    explicit Row(uint64_t version) : TableScan({{"version", TypeId::bigint}}), version(version) {}
    void read(const ScanPart& /*part*/, RowWriter& rows) const override {
      rows.add(static_cast<int64_t>(version));
    }
    uint64_t version;
  };

  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& context) const override {
    const auto json = context.get<const Registry>().find<DataSource>("json");
    return std::make_shared<Row>(
        json->open(options, schema, context)->version(context).value_or(0));
  }
};

}  // namespace
}  // namespace graft

GRAFT_PLUGIN(module) {
  module.provide("memory", std::make_shared<graft::Memory>());
  module.provide("fragile", std::make_shared<graft::Fragile>());
  module.provide("version", std::make_shared<graft::Version>());
}
