#include "graft/tools/cli/interrupt.h"

#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <csignal>

namespace graft::cli {
namespace {

using namespace std::chrono_literals;

// A signal handler may not take the session's lock, so it wakes a thread that does.
sem_t signals;
std::atomic<bool> interrupted = false;

void on_signal(int /*signal*/) {
  interrupted = true;
  sem_post(&signals);
}

}  // namespace

Interrupt::Interrupt(Session& session) {
  sem_init(&signals, 0, 0);
  watcher_ = std::jthread([&session](const std::stop_token& token) {
    while (!token.stop_requested()) {
      sem_wait(&signals);
      // The statement may not have begun yet.
      for (; interrupted && !token.stop_requested(); std::this_thread::sleep_for(10ms)) {
        session.cancel();
      }
    }
  });
  std::signal(SIGINT, on_signal);
}

Interrupt::~Interrupt() {
  std::signal(SIGINT, SIG_DFL);
  watcher_.request_stop();
  sem_post(&signals);
}

bool Interrupt::take() { return interrupted.exchange(false); }

}  // namespace graft::cli
