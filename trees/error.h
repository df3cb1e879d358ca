#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "graft/trees/origin.h"

namespace graft {

// Every failure that Graft reports. what() is the cause, in a sentence.
class Error : public std::runtime_error {
 public:
  Error(std::string error_class, const std::string& message, Origin origin = {})
      : std::runtime_error(message), class_(std::move(error_class)), origin_(origin) {}

  // A stable name for programs to test, such as "DIVIDE_BY_ZERO".
  const std::string& error_class() const { return class_; }
  Origin origin() const { return origin_; }

  // Gives the error a position on its way up, unless it has a more exact one.
  void locate(Origin origin) {
    if (!origin_) origin_ = origin;
  }

 private:
  std::string class_;
  Origin origin_;
};

// A broken invariant: a fault in Graft or in a plugin, not in the user's input.
inline Error internal_error(const std::string& message) { return {"INTERNAL_ERROR", message}; }

}  // namespace graft
