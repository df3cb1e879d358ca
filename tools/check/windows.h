#pragma once

// The parts of a Term whose role is `window`.

#include <string>

#include "graft/tools/check/expressions.h"

namespace graft::check {

// A window function or an aggregate, without its OVER. `wish` is for a WindowCall.
Term window_call(Expressions& expressions, const Wish& wish, Random& random);

// "ROWS 1 PRECEDING" or the like, or nothing.
std::string window_frame(Random& random);

// What a call over a frame needs of the window's ORDER BY, to be valid and have one answer.
struct WindowNeeds {
  bool frame = false;        // it may have one
  bool total_order = false;  // it tells rows apart that tie
  bool one_number = false;   // as its only key
};
WindowNeeds needs_of(const Term& call, const std::string& frame);

}  // namespace graft::check
