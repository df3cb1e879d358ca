// Sorts by as many of the top bits as tell most words apart, the least significant digit first, and
// then each run that is left by its next bits. No step but the last, on short runs, has a branch
// that depends on the data.

#include "graft/runtime/sort/radix_sort.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace graft {
namespace {

constexpr size_t max_insertion_size = 24;
constexpr int max_digit_bits = 11;
constexpr int spare_bits = 5;

void insertion_sort(std::span<uint64_t> words) {
  for (size_t next = 1; next < words.size(); ++next) {
    const uint64_t word = words[next];
    size_t place = next;
    for (; place > 0 && words[place - 1] > word; --place) words[place] = words[place - 1];
    words[place] = word;
  }
}

void sort_by_digit(std::span<const uint64_t> words, int shift, int bits, uint64_t* __restrict out) {
  uint32_t places[1 << max_digit_bits];
  const uint64_t mask = (uint64_t{1} << bits) - 1;
  std::fill_n(places, mask + 1, 0);
  for (const uint64_t word : words) ++places[word >> shift & mask];
  std::exclusive_scan(places, places + mask + 1, places, uint32_t{0});
  for (const uint64_t word : words) out[places[word >> shift & mask]++] = word;
}

}  // namespace

void radix_sort(std::span<uint64_t> words, int low, int high, uint64_t* scratch) {
  const size_t size = words.size();
  if (size <= max_insertion_size) return insertion_sort(words);
  if (std::ranges::is_sorted(words)) return;

  const int size_bits = std::bit_width(size - 1);
  const int widest = std::min(size_bits + 1, max_digit_bits);
  const int passes = (std::min(high - low, size_bits + spare_bits) + widest - 1) / widest;
  const int bottom = std::max(low, high - passes * widest);
  const int digit_bits = (high - bottom + passes - 1) / passes;
  uint64_t* from = words.data();
  uint64_t* to = scratch;
  for (int shift = bottom; shift < high; shift += digit_bits) {
    sort_by_digit({from, size}, shift, std::min(digit_bits, high - shift), to);
    std::swap(from, to);
  }
  if (from == scratch) std::copy_n(scratch, size, words.data());
  if (bottom == low) return;

  for (size_t begin = 0, end = 1; begin < size; begin = end++) {
    uint64_t varying = 0;
    for (; end < size && (words[end] ^ words[begin]) >> bottom == 0; ++end) {
      varying |= words[end] ^ words[begin];
    }
    if (varying >> low == 0) continue;
    radix_sort(words.subspan(begin, end - begin), low, std::bit_width(varying), scratch);
  }
}

}  // namespace graft
