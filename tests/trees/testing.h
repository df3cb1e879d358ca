#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graft/rules/registry.h"
#include "graft/tests/trees/toy.h"
#include "graft/trees/error.h"
#include "graft/trees/walk.h"

namespace toy {

using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr int million = 1'000'000;

// The Error that `action` throws.
inline Error error_of(absl::FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "no Error was thrown";
  return {"", ""};
}
inline std::string message_of(absl::FunctionRef<void()> action) { return error_of(action).what(); }

}  // namespace toy
