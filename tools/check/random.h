#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>

namespace graft::check {

// Gives the same choices for a seed everywhere, which the standard distributions do not.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t next() { return engine_(); }
  size_t below(size_t end) { return next() % end; }
  size_t between(size_t least, size_t most) { return least + below(most - least + 1); }
  bool percent(size_t odds) { return below(100) < odds; }
  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace graft::check
