#pragma once

// Where files are. A plugin provides a FileSystem under the scheme of its paths:
//
//   module.provide("vault", std::make_shared<Vault>());    // for vault://sales/2024

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/memory.h"
#include "graft/rules/module.h"
#include "graft/trees/context.h"

namespace graft {

struct FileInfo {
  std::string path;  // whole, with its scheme if it has one
  bool is_folder = false;
  uint64_t size = 0;
  // A file's changes when its contents do, as a modification time would. A folder's changes when
  // another is put in its place.
  int64_t version = 0;
  bool is_link = false;  // a symbolic one; the rest describes what it leads to

  bool operator==(const FileInfo&) const = default;
};

// Threads share it.
class InputFile {
 public:
  virtual ~InputFile() = default;
  virtual uint64_t size() const = 0;
  // Fills all of `into`, or throws.
  virtual void read(uint64_t offset, std::span<char> into) const = 0;
};

// For one thread at a time.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void write(std::string_view bytes) = 0;
  // Throws unless all that was written is stored.
  virtual void close() = 0;
};

// Threads share it. Its failures are Errors that name the path. One that only reads needs just the
// first three functions.
class FileSystem : public Extension {
 public:
  static constexpr auto category = "file system";

  // Absent if there is nothing at the path.
  virtual std::optional<FileInfo> find(const std::string& path) const = 0;
  // What is directly in a folder, in any order.
  virtual std::vector<FileInfo> list(const std::string& folder) const = 0;
  virtual std::shared_ptr<const InputFile> open(const std::string& path) const = 0;

  // These make the folders above their last argument, where nothing is yet.
  virtual std::unique_ptr<OutputFile> create(const std::string& path) const;
  // A second name for a file, or else a copy.
  virtual void link(const std::string& file, const std::string& path) const;
  // Makes sure of a folder that is open to the same people as `model`, if there is such a thing.
  // The default does nothing, which suits a store whose folders are only prefixes of names.
  virtual void make_folder_like(const std::string& model, const std::string& path) const;

  // Where a write to `path` goes, once links are followed. Throws if exchange() could not put
  // anything there. The default is `path`.
  virtual std::string write_target(const std::string& path) const;
  // Puts `from` at `to`, in one step that also survives a crash, and makes the folders above `to`.
  // What was at `to`, a file or a whole folder, is then at `from`.
  virtual void exchange(const std::string& from, const std::string& to) const;
  // A file, or a folder with all that is in it. There may be nothing.
  virtual void remove(const std::string& path) const;
  // Null if another writer, in any process, holds the path. It is held while the result lives.
  virtual Owner try_lock(const std::string& path) const;
  // Waits for try_lock(), or until the job is cancelled.
  Owner lock(const std::string& path, const Context& context = {}) const;
};

// By the path's scheme; without one, or with `file:`, this machine's.
std::shared_ptr<const FileSystem> file_system_for(std::string_view path, Context& context);

}  // namespace graft
