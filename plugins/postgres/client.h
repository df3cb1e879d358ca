#pragma once

#include <libpq-fe.h>

#include <memory>

#include "graft/plugins/postgres/url.h"

namespace graft::postgres {

template <auto Free>
struct Releases {
  void operator()(auto* pointer) const { Free(pointer); }
};
using Result = std::unique_ptr<PGresult, Releases<PQclear>>;

struct Parameter {
  Oid type;
  std::string text;
};

// libpq, with no call that blocks: each wait heeds cancellation, the time limits and a lost server.
class Client {
 public:
  Client(Target target, database::Watch watch);
  Client(const Client&) = delete;
  ~Client();

  const PGconn* handle() const { return connection_.get(); }
  bool is_busy() const { return PQtransactionStatus(handle()) == PQTRANS_ACTIVE; }
  // Starts a transaction.
  void begin(std::string_view mode);

  // Any number of statements. Gives the last result.
  Result run(const std::string& script);
  // One statement. The results are in text.
  Result run(const std::string& sql, std::span<const Parameter> parameters);
  // The columns of a query, without running it.
  Result describe(const std::string& sql, std::span<const Parameter> parameters);

  // Starts one statement, with binary results of at most `chunk_rows`, if that is not 0.
  void send(const std::string& sql, std::span<const Parameter> parameters, size_t chunk_rows = 0);
  // Null after the last. Throws the server's error.
  Result next_result();
  // The last of the results that are left.
  Result finish();
  // Cancels the statement, and drops what it still sends.
  void abandon();

  // Empty after the last. It lasts until the next call.
  std::string_view next_copy_row();
  void put_copy_data(std::string_view data);
  void end_copy();

 private:
  void start(const std::string& sql, std::span<const Parameter> parameters, bool binary);
  void flush();
  void wait(short events);
  bool is_ready(short events, absl::Duration patience) const;
  void require_alive(short events) const;
  void request_cancel() const;
  void require(bool succeeded) const;

  Target target_;
  database::Watch watch_;
  std::unique_ptr<PGconn, Releases<PQfinish>> connection_;
  std::unique_ptr<char, Releases<PQfreemem>> copy_row_;
  // The backend's process and its server's start, once in a transaction.
  std::vector<Parameter> backend_;
};

}  // namespace graft::postgres
