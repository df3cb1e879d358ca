#include "graft/files/file_system.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "graft/algebra/interfaces/workers.h"
#include "graft/files/local_file_system.h"
#include "graft/files/paths.h"
#include "graft/rules/registry.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

Error only_reads(const std::string& path) {
  return {"UNSUPPORTED_FEATURE.TABLE_OPERATION",
          fmt::format("Cannot write {}: its file system only reads.", path)};
}

}  // namespace

std::unique_ptr<OutputFile> FileSystem::create(const std::string& path) const {
  throw only_reads(path);
}

void FileSystem::link(const std::string& file, const std::string& path) const {
  constexpr uint64_t piece_size = 1 << 20;
  const auto from = open(file);
  const auto to = create(path);
  std::string piece;
  for (uint64_t offset = 0; offset < from->size(); offset += piece.size()) {
    piece.resize(std::min(piece_size, from->size() - offset));
    from->read(offset, piece);
    to->write(piece);
  }
  to->close();
}

void FileSystem::make_folder_like(const std::string& /*model*/, const std::string& /*path*/) const {
}

std::string FileSystem::write_target(const std::string& path) const { return path; }

void FileSystem::exchange(const std::string& /*from*/, const std::string& to) const {
  throw only_reads(to);
}

void FileSystem::remove(const std::string& path) const { throw only_reads(path); }

Owner FileSystem::try_lock(const std::string& path) const { throw only_reads(path); }

Owner FileSystem::lock(const std::string& path, const Context& context) const {
  while (true) {
    if (Owner held = try_lock(path)) return held;
    workers_in(context).check_cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

std::shared_ptr<const FileSystem> file_system_for(std::string_view path, Context& context) {
  const std::string_view scheme = files::scheme_of(path);
  if (scheme.empty()) return files::local_file_system();
  std::vector<std::string> known;
  if (const auto* registry = context.find<const Registry>()) {
    if (auto system = registry->find<FileSystem>(scheme)) return system;
    known = registry->names<FileSystem>();
  }
  known.emplace_back("file");
  // The rest of the path may hold a password.
  throw Error("FILE_SYSTEM_NOT_FOUND",
              fmt::format("No plugin provides a file system for {}:// paths. There is: {}.", scheme,
                          fmt::join(known, ", ")));
}

}  // namespace graft
