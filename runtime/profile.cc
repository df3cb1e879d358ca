#include "graft/runtime/profile.h"

#include <chrono>
#include <utility>

namespace graft {
namespace {

using Clock = std::chrono::steady_clock;

// While it lives, this thread's time goes to one operator, or to none.
class Charge {
 public:
  explicit Charge(Profile::Entry* entry) : previous_(switch_to(entry)) {}
  Charge(const Charge&) = delete;
  ~Charge() { switch_to(previous_); }

  Profile::Entry* previous() const { return previous_; }

 private:
  static Profile::Entry* switch_to(Profile::Entry* entry) {
    thread_local Profile::Entry* current = nullptr;
    thread_local Clock::time_point since;
    const auto now = Clock::now();
    if (current) current->nanoseconds += std::chrono::nanoseconds(now - since).count();
    since = now;
    return std::exchange(current, entry);
  }

  Profile::Entry* previous_;
};

}  // namespace

Operator Profile::measured(const Physical& plan, absl::FunctionRef<Operator()> prepare) {
  Entry& entry = entries_.emplace_back(plan, nullptr);
  const Charge preparing(&entry);
  entry.parent = preparing.previous();
  Operator inner = prepare();
  if (!inner) return inner;
  return [&entry, inner = std::move(inner)](Sink sink) {
    const Charge running(&entry);
    entry.ran = true;
    inner([&](Task& task, const Batch& batch, Selection rows) {
      entry.rows += rows.size;
      const Charge taking(running.previous());
      sink(task, batch, rows);
    });
  };
}

void Profile::note(std::string text) {
  const Charge noting(nullptr);
  if (noting.previous()) noting.previous()->note = std::move(text);
}

void Profile::share_out(Work work, absl::FunctionRef<void(Work)> schedule) {
  const Charge waiting(nullptr);
  schedule([&](Task& task, size_t morsel) {
    const Charge working(waiting.previous());
    work(task, morsel);
  });
}

}  // namespace graft
