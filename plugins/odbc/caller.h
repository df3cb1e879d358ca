#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <thread>

#include "graft/plugins/odbc/link.h"

namespace graft::odbc {

// Makes a Link's calls on other threads, so that this one can give up on them. Such a thread is
// left behind with the link, so what it runs must own all that it uses.
class Caller {
 public:
  Caller(const database::Endpoint& endpoint, const Workers& workers);
  Caller(const Caller&) = delete;
  ~Caller();

  // The first call of a statement.
  template <class Work>
  auto start(Work work) {
    watch_.start_statement();
    return call(std::move(work));
  }

  template <class Work>
  auto call(Work work) {
    auto result = in_background(link_, std::move(work));
    wait([&](std::chrono::nanoseconds time) { return has_ended(result, time); });
    return result.get();
  }

 private:
  using Ended = absl::FunctionRef<bool(std::chrono::nanoseconds)>;

  template <class Work>
  static auto in_background(std::shared_ptr<Link> link, Work work) {
    std::packaged_task<decltype(work(*link))(Link&)> task(std::move(work));
    auto result = task.get_future();
    std::thread([link = std::move(link), task = std::move(task)]() mutable {
      task(*link);
    }).detach();
    return result;
  }
  static bool has_ended(const auto& result, std::chrono::nanoseconds time) {
    return result.wait_for(time) == std::future_status::ready;
  }

  void wait(Ended ended);
  bool ends_within(Ended ended, absl::Duration time) const;
  std::shared_ptr<Link> connect() const;
  bool server_answers() const;

  Login login_;
  database::Watch watch_;
  absl::Duration socket_timeout_;
  std::shared_ptr<Link> link_;
};

}  // namespace graft::odbc
