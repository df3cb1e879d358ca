#pragma once

#include <stop_token>
#include <vector>

namespace graft {

// Cancels some queries and no others: those that this thread starts while the scope lives fail with
// QUERY_CANCELLED once the token's source asks them to stop.
//
//   std::jthread report([&](std::stop_token stop) {
//     const CancelScope scope(stop);
//     sales.group_by("region").count().show();
//   });
//   report.request_stop();
class CancelScope {
 public:
  explicit CancelScope(std::stop_token token);
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;
  ~CancelScope();

  // Of all the scopes that this thread is in.
  static const std::vector<std::stop_token>& tokens();
};

}  // namespace graft
