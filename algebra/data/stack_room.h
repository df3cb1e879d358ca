#pragma once

// For the few algorithms that are best written as recursions, such as a parser.

#include <absl/functional/function_ref.h>

#include <optional>
#include <type_traits>
#include <utility>

namespace graft {
namespace detail {
void call_with_stack_room(absl::FunctionRef<void()> work);
}  // namespace detail

// Calls `work` on this thread. A recursion that comes through here at every few levels takes about
// 64 KiB of the thread's own stack, and then goes on in memory that is mapped as it is needed.
template <class Work>
auto with_stack_room(Work&& work) {
  using Result = std::invoke_result_t<Work>;
  if constexpr (std::is_void_v<Result>) {
    detail::call_with_stack_room(work);
  } else {
    std::optional<Result> result;
    detail::call_with_stack_room([&] { result.emplace(work()); });
    return *std::move(result);  // NOLINT(bugprone-unchecked-optional-access): or it has thrown
  }
}

}  // namespace graft
