#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "graft/algebra/data/column.h"

namespace graft::interpreter {

// A column that a coroutine will compute. Awaiting one reads like a recursive call, but the frames
// are on the heap and run() resumes them one at a time, so the C++ stack does not grow.
class [[nodiscard]] Computation {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type {
    Column result;
    std::exception_ptr error;
    Handle caller;
    Handle callee;

    Computation get_return_object() { return Computation(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() noexcept { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(Column column) { result = std::move(column); }
    void unhandled_exception() { error = std::current_exception(); }
  };

  // One that is done already.
  explicit Computation(Column column) : ready_(std::move(column)) {}
  Computation(Computation&& other) noexcept
      : ready_(std::move(other.ready_)), handle_(std::exchange(other.handle_, nullptr)) {}
  ~Computation() {
    if (handle_) handle_.destroy();
  }

  Column run() && {
    for (Handle running = handle_; running;) {
      running.resume();
      running = running.done() ? running.promise().caller : running.promise().callee;
    }
    return await_resume();
  }

  bool await_ready() const { return !handle_; }
  void await_suspend(Handle caller) const {
    caller.promise().callee = handle_;
    handle_.promise().caller = caller;
  }
  Column await_resume() {
    if (!handle_) return std::move(ready_);
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return std::move(handle_.promise().result);
  }

 private:
  explicit Computation(Handle handle) : handle_(handle) {}

  Column ready_;
  Handle handle_;
};

}  // namespace graft::interpreter
