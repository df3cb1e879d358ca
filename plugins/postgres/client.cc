#include "graft/plugins/postgres/client.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <poll.h>

#include <algorithm>

namespace graft::postgres {
namespace {

using database::Watch;

constexpr absl::Duration cancel_patience = absl::Seconds(1);
// A backend that has just finished looks idle before its answer arrives.
constexpr absl::Duration answer_patience = absl::Seconds(1);

constexpr std::string_view server_start = "extract(epoch FROM pg_postmaster_start_time())::text";

bool poll_for(int socket, short events, absl::Duration patience) {
  pollfd watched{socket, events, 0};
  return poll(&watched, 1, static_cast<int>(absl::ToInt64Milliseconds(patience))) > 0;
}

short events_for(PostgresPollingStatusType status) {
  return status == PGRES_POLLING_READING ? POLLIN : POLLOUT;
}

std::string one_line(std::string message) {
  absl::RemoveExtraAsciiWhitespace(&message);
  return absl::StrReplaceAll(message, {{"\t", " "}, {"\n", " "}});
}

Error connection_error(std::string_view what, const PGconn* connection, const std::string& cause) {
  const auto text = [](const char* value) { return value ? value : ""; };
  return {"FAILED_JDBC.CONNECTION",
          fmt::format("{} PostgreSQL at {}:{}: {}", what, text(PQhost(connection)),
                      text(PQport(connection)), one_line(cause))};
}

Error lost(const PGconn* connection, const std::string& cause) {
  return connection_error("Lost the connection to", connection, cause);
}

Error server_error(const PGresult* result, const PGconn* connection) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (!state || PQstatus(connection) == CONNECTION_BAD || absl::StartsWith(state, "57P")) {
    return lost(connection, PQresultErrorMessage(result));
  }
  std::string message = "PostgreSQL";
  for (const char* separator = " says: ";
       const int field : {PG_DIAG_MESSAGE_PRIMARY, PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT}) {
    if (const char* text = PQresultErrorField(result, field)) {
      message += std::exchange(separator, "; ") + one_line(text);
    }
  }
  const std::string_view code = state;
  return {code == "22003"   ? "ARITHMETIC_OVERFLOW"
          : code == "42P01" ? "TABLE_OR_VIEW_NOT_FOUND"
                            : "FAILED_JDBC.UNCLASSIFIED",
          fmt::format("{} (SQLSTATE {}).", message, code)};
}

struct Arrays {
  explicit Arrays(std::span<const Parameter> parameters) : size(std::ssize(parameters)) {
    for (const Parameter& parameter : parameters) {
      types.push_back(parameter.type);
      values.push_back(parameter.text.c_str());
    }
  }
  int size;
  std::vector<Oid> types;
  std::vector<const char*> values;
};

}  // namespace

Client::Client(Target target, Watch watch) : target_(std::move(target)), watch_(watch) {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : target_.keywords) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  connection_.reset(PQconnectStartParams(keys.data(), values.data(), 0));
  if (!connection_) throw std::bad_alloc();
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);

  const absl::Time deadline = absl::Now() + target_.connect_timeout;
  for (auto status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK;) {
    if (PQstatus(handle()) == CONNECTION_BAD) {
      throw connection_error("Cannot connect to", handle(), PQerrorMessage(handle()));
    }
    watch_.check();
    if (absl::Now() > deadline) {
      throw connection_error("Cannot connect to", handle(),
                             fmt::format("no answer within the `connectTimeout` of {}.",
                                         absl::FormatDuration(target_.connect_timeout)));
    }
    if (poll_for(PQsocket(handle()), events_for(status), Watch::interval)) {
      status = PQconnectPoll(connection_.get());
    }
  }
  PQsetnonblocking(connection_.get(), 1);
}

// A backend notices a closed connection only when it next writes.
Client::~Client() {
  if (is_busy()) request_cancel();
}

// Behind a pooler, a connection has one backend only for the length of a transaction.
void Client::begin(std::string_view mode) {
  backend_.clear();
  const Result row = run(fmt::format("BEGIN {}; SELECT pg_backend_pid(), {}", mode, server_start));
  backend_ = {{0, PQgetvalue(row.get(), 0, 0)}, {0, PQgetvalue(row.get(), 0, 1)}};
}

Result Client::run(const std::string& script) {
  watch_.start_statement();
  require(PQsendQuery(connection_.get(), script.c_str()) == 1);
  return finish();
}

Result Client::run(const std::string& sql, std::span<const Parameter> parameters) {
  start(sql, parameters, false);
  return finish();
}

Result Client::describe(const std::string& sql, std::span<const Parameter> parameters) {
  watch_.start_statement();
  const Arrays arrays(parameters);
  require(PQsendPrepare(connection_.get(), "", sql.c_str(), arrays.size, arrays.types.data()) == 1);
  finish();
  require(PQsendDescribePrepared(connection_.get(), "") == 1);
  return finish();
}

void Client::send(const std::string& sql, std::span<const Parameter> parameters,
                  size_t chunk_rows) {
  start(sql, parameters, true);
  if (chunk_rows > 0) PQsetChunkedRowsMode(connection_.get(), static_cast<int>(chunk_rows));
}

void Client::start(const std::string& sql, std::span<const Parameter> parameters, bool binary) {
  watch_.start_statement();
  const Arrays arrays(parameters);
  require(PQsendQueryParams(connection_.get(), sql.c_str(), arrays.size, arrays.types.data(),
                            arrays.values.data(), nullptr, nullptr, binary ? 1 : 0) == 1);
}

Result Client::next_result() {
  flush();
  while (PQisBusy(connection_.get()) == 1) wait(POLLIN);
  Result result(PQgetResult(connection_.get()));
  if (result && PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
    throw server_error(result.get(), handle());
  }
  return result;
}

Result Client::finish() {
  Result last;
  while (Result result = next_result()) {
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
      throw Error("INVALID_OPTIONS", "A statement in an option cannot be a COPY.");
    }
    last = std::move(result);
  }
  return last;
}

void Client::abandon() {
  request_cancel();
  while (is_busy()) {
    while (PQisBusy(connection_.get()) == 1) wait(POLLIN);
    const Result result(PQgetResult(connection_.get()));
    if (result && PQresultStatus(result.get()) == PGRES_COPY_OUT) {
      while (!next_copy_row().empty()) continue;
    }
  }
}

std::string_view Client::next_copy_row() {
  while (true) {
    char* row = nullptr;
    const int size = PQgetCopyData(connection_.get(), &row, 1);
    copy_row_.reset(row);
    if (size > 0) return {row, static_cast<size_t>(size)};
    if (size == -1) return {};
    require(size == 0);
    wait(POLLIN);
  }
}

void Client::put_copy_data(std::string_view data) {
  watch_.check();
  for (constexpr size_t piece = 1 << 20; !data.empty();) {
    const size_t size = std::min(data.size(), piece);
    // Where the server has refused a row, libpq is no longer copying, and holds the error.
    if (PQputCopyData(connection_.get(), data.data(), static_cast<int>(size)) != 1) {
      next_result();
      require(false);
    }
    flush();
    data.remove_prefix(size);
  }
}

void Client::end_copy() {
  const bool ended = PQputCopyEnd(connection_.get(), nullptr) == 1;
  next_result();
  require(ended);
  finish();
}

void Client::flush() {
  int unsent = 0;
  while ((unsent = PQflush(connection_.get())) == 1) wait(POLLIN | POLLOUT);
  require(unsent == 0);
}

void Client::wait(short events) {
  const absl::Time deadline = absl::Now() + target_.socket_timeout;
  while (!is_ready(events, std::min(target_.connect_timeout, deadline - absl::Now()))) {
    if (absl::Now() >= deadline) throw lost(handle(), "no answer within the `socketTimeout`.");
    require_alive(events);
  }
  require(PQconsumeInput(connection_.get()) == 1);
}

bool Client::is_ready(short events, absl::Duration patience) const {
  const absl::Time deadline = absl::Now() + patience;
  do {
    watch_.check();
    if (poll_for(PQsocket(handle()), events, Watch::interval)) return true;
  } while (absl::Now() < deadline);
  return false;
}

// A long query is as silent as a dead connection, so a second connection asks the server which it
// is. Outside a transaction there is nothing slow to wait for.
void Client::require_alive(short events) const {
  const auto is_working = [&] {
    if (backend_.empty()) return false;
    try {
      // Another server behind the same address cannot tell.
      const Result answer =
          Client(target_, watch_)
              .run(fmt::format(
                       "SELECT {} <> $2 OR EXISTS (SELECT FROM pg_stat_activity WHERE pid = $1 "
                       "AND coalesce(state NOT LIKE 'idle%', true) "
                       "AND coalesce(wait_event NOT IN ('ClientRead', 'ClientWrite'), true))",
                       server_start),
                   backend_);
      return *PQgetvalue(answer.get(), 0, 0) == 't';
    } catch (const Error& error) {
      watch_.check();
      // A refusal, as for too many connections, is a sign of life.
      return error.error_class() != "FAILED_JDBC.CONNECTION" ||
             absl::StrContains(error.what(), "FATAL");
    }
  };
  if (is_working() || is_ready(events, answer_patience)) return;
  throw lost(handle(), fmt::format("it has been silent for {}, and is not working on the query.",
                                   absl::FormatDuration(target_.connect_timeout)));
}

void Client::request_cancel() const {
  const std::unique_ptr<PGcancelConn, Releases<PQcancelFinish>> request(
      PQcancelCreate(connection_.get()));
  if (!request || PQcancelStart(request.get()) != 1) return;
  auto status = PGRES_POLLING_WRITING;
  while (status != PGRES_POLLING_OK && status != PGRES_POLLING_FAILED &&
         poll_for(PQcancelSocket(request.get()), events_for(status), cancel_patience)) {
    status = PQcancelPoll(request.get());
  }
}

void Client::require(bool succeeded) const {
  if (!succeeded) throw lost(handle(), PQerrorMessage(handle()));
}

}  // namespace graft::postgres
