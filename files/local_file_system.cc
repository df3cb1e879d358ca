#include "graft/files/local_file_system.h"

#include <absl/cleanup/cleanup.h>
#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "graft/files/paths.h"
#include "graft/trees/error.h"

namespace graft::files {
namespace {

namespace fs = std::filesystem;

std::string cause(int code = errno) { return std::generic_category().message(code); }

Error cannot_read(const std::string& path, const std::string& why = cause()) {
  return {"FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", path, why)};
}

Error cannot_write(const std::string& path, const std::string& why = cause()) {
  return {"TASK_WRITE_FAILED", fmt::format("Cannot write {}: {}.", path, why)};
}

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int operator*() const { return number_; }
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

class LocalInput final : public InputFile {
 public:
  // A pipe must not keep open() waiting.
  explicit LocalInput(const std::string& path) : path_(path), file_(path, O_RDONLY | O_NONBLOCK) {
    struct stat status{};
    if (!file_ || fstat(*file_, &status) != 0) throw cannot_read(path);
    if (!S_ISREG(status.st_mode)) throw cannot_read(path, "it is not a regular file");
    size_ = status.st_size;
  }

  uint64_t size() const override { return size_; }
  void read(uint64_t offset, std::span<char> into) const override {
    while (!into.empty()) {
      const ssize_t count = pread(*file_, into.data(), into.size(), static_cast<off_t>(offset));
      if (count == 0) throw cannot_read(path_, "it is cut short");
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw cannot_read(path_);
      offset += count;
      into = into.subspan(count);
    }
  }

 private:
  std::string path_;
  Descriptor file_;
  uint64_t size_ = 0;
};

class LocalOutput final : public OutputFile {
 public:
  explicit LocalOutput(const std::string& path)
      : path_(path), file_(path, O_WRONLY | O_CREAT | O_EXCL) {
    if (!file_) throw cannot_write(path);
  }

  void write(std::string_view bytes) override {
    if (pending_.size() + bytes.size() > buffer_size) put(std::exchange(pending_, {}));
    if (bytes.size() > buffer_size) return put(bytes);
    pending_ += bytes;
  }
  void close() override {
    put(std::exchange(pending_, {}));
    start_writeback(buffer_size);
    if (!file_.close()) throw cannot_write(path_);
  }

 private:
  static constexpr size_t buffer_size = 64 << 10;
  static constexpr off_t writeback_size = 8 << 20;

  void put(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = ::write(*file_, bytes.data(), bytes.size());
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw cannot_write(path_);
      bytes.remove_prefix(count);
      written_ += count;
    }
    start_writeback(writeback_size);
  }

  // The disk works while the query does, which leaves little for the commit to wait for.
  void start_writeback(off_t least) {
    if (written_ - sent_ < least) return;
    sync_file_range(*file_, sent_, written_ - sent_, SYNC_FILE_RANGE_WRITE);
    sent_ = written_;
  }

  std::string path_;
  Descriptor file_;
  std::string pending_;
  off_t written_ = 0;
  off_t sent_ = 0;
};

// The system lets go of it when its process dies.
struct LockFile {
  LockFile(std::string locked, Descriptor held) : path(std::move(locked)), file(std::move(held)) {}
  ~LockFile() { unlink(path.c_str()); }

  std::string path;
  Descriptor file;
};

// `name` is `path` as seen from the open `folder`.
std::optional<FileInfo> describe(int folder, const char* name, std::string path) {
  constexpr unsigned wanted = STATX_TYPE | STATX_SIZE | STATX_INO | STATX_MTIME | STATX_BTIME;
  struct statx status{};
  if (statx(folder, name, AT_SYMLINK_NOFOLLOW, wanted, &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return std::nullopt;
    throw cannot_read(path);
  }
  const bool is_link = S_ISLNK(status.stx_mode);
  const bool is_broken = is_link && statx(folder, name, 0, wanted, &status) != 0;
  const bool is_folder = S_ISDIR(status.stx_mode);
  if (!is_folder && !S_ISREG(status.stx_mode) && !is_hidden(name_of(path))) {
    throw cannot_read(path, is_broken ? "it is a link to nothing" : "it is not a regular file");
  }
  // Not the time of the last change of status, which a hard link would move.
  const statx_timestamp time = is_folder ? status.stx_btime : status.stx_mtime;
  const uint64_t nanoseconds = static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  const auto version = static_cast<int64_t>(nanoseconds ^ (status.stx_ino * 0x9E3779B97F4A7C15));
  return FileInfo{std::move(path), is_folder, is_folder ? 0 : status.stx_size, version, is_link};
}

void make_folders(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) throw cannot_write(folder, error.message());
}

void flush(const std::string& path, int (*how)(int) = fsync) {
  const Descriptor file(path, O_RDONLY);
  if (!file || how(*file) != 0) throw cannot_write(path);
}

// Each fsync waits for the disk, so for many files it is quicker to flush their whole file system.
void flush_tree(const std::string& root) {
  constexpr size_t many = 256;
  std::vector<std::string> paths{root};
  if (fs::is_directory(root)) {
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      if (entry.is_symlink() || entry.is_other()) continue;
      paths.push_back(entry.path());
      if (paths.size() > many) return flush(root, syncfs);
    }
  }
  for (const std::string& path : paths) flush(path);
}

void copy_access_lists(const std::string& from, const std::string& to) {
  for (const char* name : {"system.posix_acl_access", "system.posix_acl_default"}) {
    std::array<char, XATTR_SIZE_MAX> list;
    const ssize_t size = getxattr(from.c_str(), name, list.data(), list.size());
    if (size < 0) {
      removexattr(to.c_str(), name);
    } else if (setxattr(to.c_str(), name, list.data(), size, 0) != 0) {
      throw cannot_write(to);
    }
  }
}

bool is_mount_point(const std::string& path) {
  struct statx status{};
  return statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

class LocalFileSystem final : public FileSystem {
 public:
  std::optional<FileInfo> find(const std::string& path) const override {
    return describe(AT_FDCWD, path.c_str(), path);
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    DIR* const entries = opendir(folder.c_str());
    if (!entries) throw cannot_read(folder);
    const absl::Cleanup close = [entries] { closedir(entries); };
    std::vector<FileInfo> found;
    while (true) {
      errno = 0;
      const dirent* entry = readdir(entries);
      if (!entry && errno != 0) throw cannot_read(folder);
      if (!entry) return found;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      if (auto info = describe(dirfd(entries), entry->d_name, child_of(folder, name))) {
        found.push_back(*std::move(info));
      }
    }
  }

  std::shared_ptr<const InputFile> open(const std::string& path) const override {
    return std::make_shared<LocalInput>(path);
  }

  std::unique_ptr<OutputFile> create(const std::string& path) const override {
    make_folders(parent_of(path));
    return std::make_unique<LocalOutput>(path);
  }

  void link(const std::string& file, const std::string& path) const override {
    make_folders(parent_of(path));
    if (::link(file.c_str(), path.c_str()) == 0) return;
    // Linux links nobody else's files, and some file systems none.
    std::error_code error;
    fs::copy(file, path, fs::copy_options::copy_symlinks, error);
    if (error) throw cannot_write(path, error.message());
  }

  void make_folder_like(const std::string& model, const std::string& path) const override {
    make_folders(path);
    struct stat status{};
    if (stat(model.c_str(), &status) != 0) return;
    // Only root can give a folder away, and only its members can give it to a group.
    const bool same_group = chown(path.c_str(), status.st_uid, status.st_gid) == 0 ||
                            chown(path.c_str(), -1, status.st_gid) == 0;
    mode_t mode = status.st_mode & ALLPERMS;
    if (!S_ISDIR(status.st_mode)) mode |= (mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2;
    if (!same_group) mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;
    if (chmod(path.c_str(), mode) != 0) throw cannot_write(path);
    if (S_ISDIR(status.st_mode) && same_group) copy_access_lists(model, path);
  }

  std::string write_target(const std::string& path) const override try {
    std::string target = whole_path(fs::weakly_canonical(path).string());
    if (is_mount_point(target)) {
      throw cannot_write(path, "a mount point cannot be replaced in one step. Name a folder in it");
    }
    if (is_within(fs::current_path().string(), target)) {
      throw cannot_write(path, "that would replace the current folder. Name a folder in it");
    }
    const std::string parent(parent_of(target));
    if (access(parent.c_str(), W_OK) != 0 && errno != ENOENT) {
      throw cannot_write(path, fmt::format("it is prepared in {}: {}", parent, cause()));
    }
    return target;
  } catch (const fs::filesystem_error& error) {
    throw cannot_write(path, error.code().message());
  }

  void exchange(const std::string& from, const std::string& to) const override try {
    const fs::path parent = fs::absolute(to).parent_path();
    make_folders(parent);
    flush_tree(from);
    const unsigned how = fs::exists(fs::symlink_status(to)) ? RENAME_EXCHANGE : 0;
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), how) != 0) {
      const bool is_unable = errno == EINVAL || errno == EXDEV;
      throw cannot_write(to, is_unable ? "its file system cannot replace it in one step" : cause());
    }
    flush(parent);
  } catch (const fs::filesystem_error& error) {
    throw cannot_write(to, error.code().message());
  }

  void remove(const std::string& path) const override {
    std::error_code error;
    fs::remove_all(path, error);
    if (error) throw cannot_write(path, error.message());
  }

  Owner try_lock(const std::string& path) const override {
    make_folders(parent_of(path));
    std::string name = child_of(parent_of(path), fmt::format(".{}.graft-lock", name_of(path)));
    Descriptor file(name, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (!file) throw cannot_write(name);
    if (flock(*file, LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) return nullptr;
      throw cannot_write(name);
    }
    // Its last holder may have removed the file since it was opened here.
    struct stat status{};
    if (fstat(*file, &status) != 0) throw cannot_write(name);
    if (status.st_nlink == 0) return nullptr;
    return std::make_shared<LockFile>(std::move(name), std::move(file));
  }
};

}  // namespace

std::shared_ptr<const FileSystem> local_file_system() {
  static const auto system = std::make_shared<const LocalFileSystem>();
  return system;
}

}  // namespace graft::files
