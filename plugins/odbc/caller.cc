#include "graft/plugins/odbc/caller.h"

#include <algorithm>

namespace graft::odbc {
namespace {

using database::Watch;

constexpr std::chrono::seconds parting_patience(1);

Error unanswered(std::string_view what, absl::Duration time) {
  return {"FAILED_JDBC.CONNECTION",
          fmt::format("The ODBC database {} for {}.", what, absl::FormatDuration(time))};
}

// Even to disconnect can hang.
void release(std::shared_ptr<Link> link) {
  std::packaged_task<void()> task([link = std::move(link)]() mutable {
    // The thread of the last call may not quite have let go.
    const absl::Time deadline = absl::Now() + absl::FromChrono(parting_patience);
    while (link.use_count() > 1 && absl::Now() < deadline) absl::SleepFor(absl::Microseconds(100));
    link.reset();
  });
  const auto released = task.get_future();
  std::thread(std::move(task)).detach();
  released.wait_for(parting_patience);
}

}  // namespace

Caller::Caller(const database::Endpoint& endpoint, const Workers& workers)
    : login_(endpoint),
      watch_(endpoint, workers),
      socket_timeout_(database::socket_timeout(endpoint.properties)),
      link_(connect()) {
  if (!link_) throw unanswered("did not answer a request to connect", login_.timeout);
}

Caller::~Caller() { release(std::move(link_)); }

// Null if it takes too long.
std::shared_ptr<Link> Caller::connect() const {
  auto link = std::make_shared<Link>(login_);
  auto connected = in_background(link, [](Link& link) { link.connect(); });
  if (!ends_within([&](auto time) { return has_ended(connected, time); }, login_.timeout)) {
    return nullptr;
  }
  connected.get();
  return link;
}

// ODBC cannot ask about another connection, only whether the server is there. A refusal may be for
// too many connections, which is a sign of life.
bool Caller::server_answers() const {
  try {
    auto link = connect();
    if (!link) return false;
    release(std::move(link));
  } catch (const Error&) {
    watch_.check();
  }
  return true;
}

void Caller::wait(Ended ended) {
  const absl::Time deadline = absl::Now() + socket_timeout_;
  try {
    while (!ends_within(ended, std::min(login_.timeout, deadline - absl::Now()))) {
      if (absl::Now() >= deadline)
        throw unanswered("has been silent, as long as `socketTimeout` allows,", socket_timeout_);
      if (!server_answers() && !ended({})) {
        throw unanswered("has answered neither the query nor a new connection", login_.timeout);
      }
    }
  } catch (const Error&) {
    in_background(link_, [](Link& link) { link.cancel(); });
    throw;
  }
}

bool Caller::ends_within(Ended ended, absl::Duration time) const {
  const absl::Time deadline = absl::Now() + time;
  do {
    watch_.check();
    if (ended(absl::ToChronoNanoseconds(Watch::interval))) return true;
  } while (absl::Now() < deadline);
  return false;
}

}  // namespace graft::odbc
