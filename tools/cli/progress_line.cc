#include "graft/tools/cli/progress_line.h"

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace graft::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto erase_line = "\r\x1b[K";
constexpr int bar_width = 20;

// The number of steps is not known ahead: a join or a sort starts its own as it goes.
std::string describe(const JobProgress& progress, std::chrono::duration<double> elapsed) {
  const uint32_t step = progress.pipelines;
  if (step == 0) return fmt::format("{:.1f} s  planning", elapsed.count());
  const double share = progress.share;
  return fmt::format("{:.1f} s  step {} [{:<{}}] {:.0f}%", elapsed.count(), step,
                     std::string(static_cast<size_t>(share * bar_width), '#'), bar_width,
                     100 * share);
}

void paint(const std::stop_token& done, const JobProgress& progress) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any woken;
  bool painted = false;
  while (!woken.wait_for(lock, done, painted ? 200ms : 1000ms,
                         [&] { return done.stop_requested(); })) {
    const std::string line = describe(progress, std::chrono::steady_clock::now() - start);
    std::fputs((erase_line + line).c_str(), stderr);
    painted = true;
  }
  if (painted) std::fputs(erase_line, stderr);
}

}  // namespace

ProgressLine::ProgressLine(const Job& job) : painter_(paint, std::cref(job.progress())) {}

}  // namespace graft::cli
