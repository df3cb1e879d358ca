#include "graft/rules/loader.h"

#include <absl/strings/str_cat.h>
#include <dlfcn.h>
#include <elf.h>

#include <cstring>
#include <fstream>

#include "graft/trees/error.h"

namespace graft {
namespace {

namespace fs = std::filesystem;

Error refusal(const fs::path& path, const std::string& cause) {
  return {"CANNOT_LOAD_PLUGIN", "Cannot load the plugin " + path.string() + ": " + cause + "."};
}

// dlopen would wait on a pipe, and crash on a library that has been cut short.
void check_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) throw refusal(path, "there is no such file");
  if (error) throw refusal(path, error.message());
  if (!fs::is_regular_file(status)) throw refusal(path, "it is not a file");

  std::ifstream file(path, std::ios::binary);
  if (!file) throw refusal(path, "it cannot be read");
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN) {
    throw refusal(path, "it is not a shared library");
  }
  const uint64_t end = header.e_shoff + (uint64_t{header.e_shnum} * header.e_shentsize);
  if (header.e_ident[EI_CLASS] == ELFCLASS64 && end > fs::file_size(path))
    throw refusal(path, "the file is truncated");
}

void check_versions(const fs::path& path, const ModuleEntry& entry) {
  const auto check = [&](const char* what, const auto& theirs, const auto& ours) {
    if (theirs == ours) return;
    throw refusal(path, absl::StrCat("it was built with ", what, theirs, ", and this Graft with ",
                                     what, ours, ". Rebuild it against this Graft"));
  };
  check("plugin ABI ", entry.abi_version, abi_version);
  check("", std::string(entry.standard_library), std::string(standard_library));
  check("Abseil ", entry.abseil_version, abseil_version);
}

}  // namespace

Module load_module(const fs::path& path) {
  check_file(path);
  // Given a bare name, dlopen would search the system's folders.
  void* library = dlopen(fs::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library)
    throw refusal(path, dlerror());  // NOLINT(concurrency-mt-unsafe): per thread in glibc
  const auto entry_point =
      reinterpret_cast<const ModuleEntry* (*)()>(dlsym(library, "graft_module"));
  if (!entry_point) throw refusal(path, "it is a shared library, but has no GRAFT_PLUGIN block");
  const ModuleEntry& entry = *entry_point();
  check_versions(path, entry);

  std::string name = path.stem().string();
  if (name.starts_with("lib") && name != "lib") name.erase(0, 3);
  Module module(std::move(name));
  try {
    entry.declare(module);
  } catch (const std::exception& error) {
    std::string cause = error.what();
    if (cause.ends_with('.')) cause.pop_back();
    throw refusal(path, cause);
  }
  return module;
}

fs::path installed_modules() {
  static const fs::path folder = [] {
    Dl_info library{};
    dladdr(&folder, &library);
    return fs::weakly_canonical(library.dli_fname).parent_path() / "graft";
  }();
  return folder;
}

}  // namespace graft
