// `graft new-plugin`: fills in the files of share/graft/templates.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "graft/tools/cli/commands.h"

namespace graft::cli {
namespace {

namespace fs = std::filesystem;

Error refusal(const fs::path& folder, std::string_view cause) {
  return {"CANNOT_CREATE_PLUGIN",
          fmt::format("Cannot create a plugin in {}: {}.", folder.string(), cause)};
}

// The name goes into CMake files and build commands, and becomes the module's.
std::string plugin_name(const fs::path& folder) {
  fs::path full = fs::absolute(folder).lexically_normal();
  if (!full.has_filename()) full = full.parent_path();
  std::string name = full.filename();
  const auto is_plain = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c >= 0x80 || absl::StrContains("_-+. ", c);
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    throw refusal(folder, "its name may hold only letters, digits, spaces and `_-+.`");
  }
  if (name == "graft" || name == "runtime" || name == "session" ||
      fs::exists(installed_modules() / ("lib" + name + ".so"))) {
    throw refusal(folder, fmt::format("`{}` is the name of a part of Graft", name));
  }
  return name;
}

void fill_in(const fs::path& from, const fs::path& to, const std::string& name,
             const fs::path& prefix) {
  std::ostringstream text;
  text << std::ifstream(from).rdbuf();
  std::ofstream file(to);
  file << absl::StrReplaceAll(text.str(), {{"@NAME@", name}, {"@PREFIX@", prefix.native()}});
  file.close();
  if (!text || !file) throw refusal(to.parent_path(), "cannot write " + to.filename().string());
}

}  // namespace

bool new_plugin(const Arguments& arguments, Output& out) {
  const fs::path folder = arguments.folder;
  const fs::path prefix = installed_modules().parent_path().parent_path();
  const fs::path templates = prefix / "share/graft/templates";
  if (folder.empty()) throw Error("CANNOT_CREATE_PLUGIN", "The folder's name is empty.");
  if (!fs::is_directory(templates)) throw refusal(folder, templates.string() + " is missing");

  try {
    const std::string name = plugin_name(folder);
    // Made first, since `new/../old` exists only once `new` does.
    fs::create_directories(folder);
    if (!fs::is_empty(folder)) throw refusal(folder, "the folder is not empty");
    for (const fs::path& part : {templates / "common", templates / arguments.kind}) {
      for (const fs::path& file : fs::directory_iterator(part)) {
        fill_in(file, folder / file.filename(), name, prefix);
      }
    }
    out.text = fmt::format(
        "Created a {} plugin in {}. There, this builds build/lib{}.so and tests it:\n\n"
        "  cmake -B build && cmake --build build && ctest --test-dir build\n",
        arguments.kind, folder.string(), name);
  } catch (const fs::filesystem_error& error) {
    throw refusal(folder, error.code().message());
  }
  out.flush();
  return true;
}

}  // namespace graft::cli
