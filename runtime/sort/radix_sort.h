#pragma once

#include <cstdint>
#include <span>

namespace graft {

// Sorts words that all agree from bit `high` up. Those that agree from bit `low` up must be in
// order already. `scratch` has room for as many.
void radix_sort(std::span<uint64_t> words, int low, int high, uint64_t* scratch);

}  // namespace graft
