#include "graft/algebra/data/stack_room.h"

#include <absl/cleanup/cleanup.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <exception>
#include <memory>

#include "graft/trees/error.h"

namespace graft::detail {
namespace {

constexpr size_t own_stack_allowance = size_t{64} << 10;
constexpr size_t segment_size = size_t{8} << 20;
// What the deepest level on a segment has left, for callees that know nothing of this.
constexpr size_t segment_reserve = size_t{2} << 20;
constexpr size_t guard_size = size_t{64} << 10;

struct Unmap {
  void operator()(void* start) const { munmap(start, segment_size); }
};
using Segment = std::unique_ptr<void, Unmap>;

struct Call {
  absl::FunctionRef<void()> work;
  std::exception_ptr error{};
};

// Below this address, a call moves to a new segment. Zero outside any recursion.
thread_local uintptr_t stack_floor = 0;
// Kept, since a loop at the very floor leaves and needs one at each turn.
thread_local Segment spare_segment;
thread_local Call* starting_call = nullptr;

Segment take_segment() {
  if (spare_segment) return std::move(spare_segment);
  void* start = mmap(nullptr, segment_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw Error("OUT_OF_MEMORY", "The system has no room for more stack.");
  mprotect(start, guard_size, PROT_NONE);
  return Segment(start);
}

// An exception cannot unwind from one stack to another, so it is carried across.
void run_starting_call() {
  Call& call = *starting_call;
  try {
    call.work();
  } catch (...) {
    call.error = std::current_exception();
  }
}

[[gnu::noinline]] void call_on_new_segment(absl::FunctionRef<void()> work) {
  Segment segment = take_segment();
  Call call{work};
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = segment.get(), .ss_flags = 0, .ss_size = segment_size};
  callee.uc_link = &caller;
  makecontext(&callee, run_starting_call, 0);

  const uintptr_t outer_floor =
      std::exchange(stack_floor, reinterpret_cast<uintptr_t>(segment.get()) + segment_reserve);
  starting_call = &call;
  swapcontext(&caller, &callee);
  starting_call = nullptr;
  stack_floor = outer_floor;
  spare_segment = std::move(segment);
  if (call.error) std::rethrow_exception(call.error);
}

}  // namespace

void call_with_stack_room(absl::FunctionRef<void()> work) {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (stack_floor != 0) return here > stack_floor ? work() : call_on_new_segment(work);
  stack_floor = here - own_stack_allowance;
  const absl::Cleanup leave = [] { stack_floor = 0; };
  work();
}

}  // namespace graft::detail
