#include "graft/session/frame/batch_stream.h"

#include <condition_variable>
#include <map>
#include <thread>

#include "graft/runtime/morsels_in_flight.h"
#include "graft/session/cancellation.h"
#include "graft/session/query_plans.h"
#include "graft/session/state.h"

namespace graft {
namespace {

// For each worker. Enough to hold a whole morsel, so that workers seldom wait for each other.
constexpr size_t batches_ahead = 64;
// Nothing signals the end of a morsel, nor a cancellation.
constexpr std::chrono::milliseconds poll_interval(2);

Job cancellable_job(std::shared_ptr<SessionState> session, const std::stop_token& stop) {
  const CancelScope scope(stop);
  return {std::move(session), nullptr};
}

}  // namespace

class BatchStream::State {
 public:
  State(std::shared_ptr<SessionState> session, const Plan& query)
      : plans_(cancellable_job(std::move(session), stop_.get_token()), query),
        schema_(plans_.schema()),
        plan_(plans_.physical()),
        workers_(plans_.job().session().workers.size()),
        in_flight_(workers_.size()),
        producer_([this] { produce(); }) {}
  ~State() { stop_.request_stop(); }

  const Schema& schema() const { return schema_; }

  std::optional<Batch> next() {
    std::unique_lock lock(mutex_);
    const auto is_due = [&] {
      return done_ || (!waiting_.empty() && waiting_.begin()->first <= in_flight_.oldest());
    };
    while (!is_due()) changed_.wait_for(lock, poll_interval);
    if (error_) std::rethrow_exception(error_);
    if (waiting_.empty()) return std::nullopt;
    changed_.notify_all();
    return std::move(waiting_.extract(waiting_.begin()).mapped());
  }

 private:
  void produce() {
    std::exception_ptr error;
    try {
      const Job& job = plans_.job();
      Context context(&job.context());
      context.provide(in_flight_);
      QueryRun run(plan_, context, {workers_, job.resources().memory, job.resources().cancelled});
      run.run(
          [&](Task& task, const Batch& batch, Selection rows) { add(task, take(batch, rows)); });
    } catch (...) {
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    error_ = error;
    done_ = true;
    changed_.notify_all();
  }

  void add(Task& task, Batch batch) {
    std::unique_lock lock(mutex_);
    waiting_.emplace(task.morsel(), std::move(batch));
    changed_.notify_all();
    // A worker goes on if all that wait are later than its own rows: the reader needs those first.
    while (waiting_.size() > batches_ahead * workers_.size() &&
           waiting_.begin()->first <= task.morsel() && task.wants_more()) {
      changed_.wait_for(lock, poll_interval);
    }
  }

  std::stop_source stop_;
  QueryPlans plans_;
  Schema schema_;
  Physical plan_;
  // Not the session's, which a reader that pauses would keep from other queries.
  WorkerPool workers_;
  MorselsInFlight in_flight_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<uint64_t, Batch> waiting_;  // by morsel
  bool done_ = false;
  std::exception_ptr error_;
  std::jthread producer_;
};

BatchStream::BatchStream(std::shared_ptr<SessionState> session, const Plan& query)
    : state_(std::make_unique<State>(std::move(session), query)) {}
BatchStream::BatchStream(BatchStream&&) noexcept = default;
BatchStream& BatchStream::operator=(BatchStream&&) noexcept = default;
BatchStream::~BatchStream() = default;

const Schema& BatchStream::schema() const { return state_->schema(); }
std::optional<Batch> BatchStream::next() { return state_->next(); }

}  // namespace graft
