#include "graft/files/write/staging.h"

#include <fmt/format.h>

#include "graft/files/partitions.h"
#include "graft/files/paths.h"
#include "graft/trees/error.h"

namespace graft::files {
namespace {

// A write to `sales/day=1` is one to `sales`, and must take turns with the others to it.
std::string table_holding(const FileSystem& system, const std::string& target) {
  std::string table = target;
  try {
    while (parse_partition_folder(name_of(table))) {
      table = system.write_target(std::string(parent_of(table)));
    }
  } catch (const Error&) {
    // No other write can replace that folder either.
    return table;
  }
  return table;
}

}  // namespace

Staging::Staging(const std::string& path, Context& context)
    : system_(file_system_for(path, context)),
      target_(system_->write_target(path)),
      table_(table_holding(*system_, target_)),
      folder_(child_of(parent_of(table_), fmt::format(".{}.graft-staging", name_of(table_)))),
      lock_(system_->lock(table_, context)) {
  system_->remove(folder_);
}

Staging::~Staging() {
  try {
    system_->remove(folder_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next writer tries again.
  }
}

void Staging::begin() {
  system_->make_folder_like(table_, folder_);
  system_->make_folder_like(target_, staged(""));
}

std::string Staging::staged(std::string_view relative) const {
  return child_of(scratch("next"), relative);
}

std::string Staging::scratch(std::string_view name) const { return child_of(folder_, name); }

void Staging::publish(std::string_view relative) const {
  system_->exchange(staged(relative), child_of(target_, relative));
}

}  // namespace graft::files
