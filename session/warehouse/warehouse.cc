// How processes take turns at a warehouse, and what a turn can do.

#include "graft/session/warehouse/warehouse.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "graft/files/local_file_system.h"
#include "graft/files/paths.h"
#include "graft/session/warehouse/layout.h"

namespace graft {

namespace fs = std::filesystem;
using namespace warehouse_layout;

Warehouse::Warehouse(const fs::path& folder, TableStore& tables)
    : folder_(files::whole_path(folder.native())),
      tables_(tables),
      files_(files::local_file_system()) {
  if (!files::scheme_of(folder_.native()).empty()) {
    throw Error("INVALID_WAREHOUSE.NOT_A_WAREHOUSE", "A warehouse is a folder on this machine.");
  }
  start_or_check();
  folder_ = fs::canonical(folder_);
  catch_up();
}

Owner Warehouse::try_lock() const {
  const int file = open((folder_ / version_file).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw failure("lock", folder_, errno);
  Owner held(this, [file](const void*) { close(file); });
  if (flock(file, LOCK_EX | LOCK_NB) == 0) return held;
  if (errno != EWOULDBLOCK) throw failure("lock", folder_, errno);
  return nullptr;
}

uint64_t Warehouse::turns() const {
  const int file = open((folder_ / turns_file).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0 && errno == ENOENT) return 0;
  if (file < 0) throw failure("read", folder_, errno);
  const absl::Cleanup closer = [&] { close(file); };
  uint64_t count = 0;
  if (read(file, &count, sizeof count) < 0) throw failure("read", folder_, errno);
  return count;
}

// It matters only to processes that are running, so it need not reach the disk.
void Warehouse::set_turns(uint64_t turns) const {
  const int file = open((folder_ / turns_file).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) throw failure("change", folder_, errno);
  const absl::Cleanup closer = [&] { close(file); };
  if (write(file, &turns, sizeof turns) < 0) throw failure("change", folder_, errno);
}

void Warehouse::load_if_changed(uint64_t turns) {
  if (turns == turns_seen_ && turns % 2 == 0) return;
  // A later release may have upgraded it meanwhile.
  start_or_check();
  tables_.load(contents());
  turns_seen_ = turns;
}

void Warehouse::end_turn() {
  try {
    files_->remove(folder_ / work_folder);
    const uint64_t count = turns();
    set_turns((count | 1) + 1);
    if (has_turn_ && turns_seen_) turns_seen_ = (count | 1) + 1;
  } catch (const Error&) {
    // The count stays odd, as after a crash, and the next turn tidies up.
    turns_seen_.reset();
  }
}

void Warehouse::catch_up() {
  const std::scoped_lock lock(mutex_);
  if (has_turn_) return;
  if (turns() % 2 == 1) {
    if (const Owner after_crash = try_lock()) end_turn();
  }
  load_if_changed(turns());
}

Warehouse::Change::Change(Warehouse& warehouse, const Workers& workers) : warehouse_(warehouse) {
  for (lock_ = warehouse.try_lock(); !lock_; lock_ = warehouse.try_lock()) {
    workers.check_cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const std::scoped_lock lock(warehouse.mutex_);
  const uint64_t turns = warehouse.turns();
  warehouse.load_if_changed(turns);
  warehouse.set_turns(turns | 1);
  warehouse.files_->remove(warehouse.folder_ / work_folder);
  warehouse.has_turn_ = true;
}

Warehouse::Change::~Change() {
  const std::scoped_lock lock(warehouse_.mutex_);
  warehouse_.end_turn();
  warehouse_.has_turn_ = false;
}

void Warehouse::Change::move(const fs::path& from, const fs::path& to) {
  try {
    warehouse_.files_->exchange(from, to);
  } catch (const Error&) {
    // It may have moved all the same.
    const std::scoped_lock lock(warehouse_.mutex_);
    warehouse_.turns_seen_.reset();
    throw;
  }
}

void Warehouse::Change::put(const TableKey& key, bool view, std::string_view definition) {
  const fs::path staged = warehouse_.folder_ / staged_folder;
  warehouse_.write_file(staged / (view ? view_file : table_file), definition);
  // A table that was closed to others stays so.
  const fs::path folder = warehouse_.folder_of(key);
  warehouse_.files_->make_folder_like(folder, staged);
  if (fs::exists(staged / data_folder)) {
    warehouse_.files_->make_folder_like(folder / data_folder, staged / data_folder);
  }
  move(staged, folder);
}

void Warehouse::Change::rename(const TableKey& key, const TableKey& renamed) {
  move(warehouse_.folder_of(key), warehouse_.folder_of(renamed));
}

void Warehouse::Change::drop(const TableKey& key) {
  move(warehouse_.folder_of(key), warehouse_.folder_ / dropped_folder);
}

void Warehouse::Change::add_database(const std::string& name, std::string_view comment) {
  const fs::path staged = warehouse_.folder_ / staged_folder;
  warehouse_.write_file(staged / comment_file, comment);
  move(staged, warehouse_.folder_of(name));
}

void Warehouse::Change::drop_database(const std::string& name) {
  move(warehouse_.folder_of(name), warehouse_.folder_ / dropped_folder);
}

}  // namespace graft
