// One session on two threads: a query that would run for days is cancelled, and another goes on.

#include <iostream>
#include <thread>

#include "graft/session/api.h"

using namespace graft;

int main() try {
  Session session;
  std::jthread slow([&](const std::stop_token& stop) {
    const CancelScope scope(stop);
    try {
      session.range(int64_t{1} << 50).agg(fn::max("id")).show();
    } catch (const Error& error) {
      std::cout << error.error_class() << '\n';
    }
  });

  size_t rows = 0;
  for (const Batch& batch : session.range(1'000'000).where(col("id") % 2 == 0).stream()) {
    rows += batch.size;
  }
  std::cout << rows << " even numbers\n";
  slow.request_stop();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
