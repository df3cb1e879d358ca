#include "graft/plugins/sqlite/file.h"

#include <cerrno>

#include "graft/plugins/sqlite/values.h"

namespace graft::sqlite {
namespace {

constexpr int instructions_between_checks = 100'000;
constexpr absl::Duration lock_retry = absl::Milliseconds(10);

const char* text_of(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return text ? text : "";
}

}  // namespace

// A reader opens the file for writing too, where it may: it has to undo what a killed writer left.
File::File(const database::Endpoint& endpoint, const Workers& workers)
    : path_(endpoint.address.substr(0, endpoint.address.find('?'))),
      watch_(endpoint, workers),
      lock_patience_(endpoint.connect_timeout) {
  const bool is_uri = endpoint.address.starts_with("file:");
  if (path_.empty() || path_ == ":memory:" || (!is_uri && path_ != endpoint.address)) {
    throw Error("INVALID_OPTIONS",
                "The option `url` must name a file: jdbc:sqlite:path, or "
                "jdbc:sqlite:file:path?key=value.");
  }
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(endpoint.address.c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
                                         (endpoint.writes ? SQLITE_OPEN_CREATE : 0),
                                     nullptr);
  handle_.reset(handle);
  if (status == SQLITE_CANTOPEN && sqlite3_system_errno(handle) == ENOENT) {
    throw Error("PATH_NOT_FOUND", fmt::format("The path {} does not exist.", path_));
  }
  require(status);
  add_callbacks();
}

void File::add_callbacks() {
  const auto progress = [](void* self) {
    auto& file = *static_cast<File*>(self);
    return file.attempt([&] { file.watch_.check(); }) ? 0 : 1;
  };
  const auto locked = [](void* self, int tries) {
    auto& file = *static_cast<File*>(self);
    absl::SleepFor(lock_retry);
    const bool goes_on = file.attempt([&] { file.watch_.check(); });
    return goes_on && tries * lock_retry < file.lock_patience_ ? 1 : 0;
  };
  const auto check = [](sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    const bool holds = static_cast<File*>(sqlite3_user_data(call))->attempt([&] {
      const auto type = static_cast<TypeId>(sqlite3_value_int(arguments[1]));
      check_value(arguments[0], {text_of(arguments[2]), type});
    });
    holds ? sqlite3_result_int(call, 1) : sqlite3_result_error_code(call, SQLITE_MISMATCH);
  };
  sqlite3_progress_handler(handle_.get(), instructions_between_checks, progress, this);
  sqlite3_busy_handler(handle_.get(), locked, this);
  require(sqlite3_create_function(handle_.get(), "graft_check", 3,
                                  SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY, this,
                                  check, nullptr, nullptr));
}

Statement File::prepare(const std::string& sql) {
  watch_.start_statement();
  sqlite3_stmt* prepared = nullptr;
  const char* rest = nullptr;
  require(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, &rest));
  Statement statement(prepared, sqlite3_finalize);
  if (*rest != '\0') throw Error("INVALID_OPTIONS", "An option holds more than one statement.");
  return statement;
}

bool File::step(sqlite3_stmt* statement) {
  const int status = sqlite3_step(statement);
  if (status != SQLITE_ROW && status != SQLITE_DONE) require(status);
  return status == SQLITE_ROW;
}

void File::run(const std::string& script) {
  watch_.start_statement();
  require(sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

std::vector<std::string> File::texts(const std::string& sql) {
  std::vector<std::string> found;
  for (const Statement rows = prepare(sql); step(rows.get());) {
    found.emplace_back(text_of(sqlite3_column_value(rows.get(), 0)));
  }
  return found;
}

void File::require(int status) {
  if (status == SQLITE_OK) return;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  const std::string_view message = sqlite3_errmsg(handle_.get());
  throw Error(message == "integer overflow"          ? "ARITHMETIC_OVERFLOW"
              : message.starts_with("no such table") ? "TABLE_OR_VIEW_NOT_FOUND"
                                                     : "FAILED_JDBC.UNCLASSIFIED",
              fmt::format("SQLite says of {}: {}.", path_, message));
}

bool File::attempt(absl::FunctionRef<void()> work) noexcept {
  try {
    work();
    return true;
  } catch (...) {
    failure_ = std::current_exception();
    return false;
  }
}

}  // namespace graft::sqlite
