#include "graft/algebra/data/search.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

// Newer instructions than these add nothing to a search for bytes.
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_AVX3 | HWY_SSSE3))
#define HWY_TARGET_INCLUDE "graft/algebra/data/search.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graft::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Most strings are tested in one step, so that their lengths cause no mispredicted branch.
constexpr size_t step = 64;

// A bit for each of 64 positions at which the first, middle and last bytes of `part` are found.
HWY_INLINE uint64_t candidates(const char* text, std::string_view part) {
  const hn::CappedTag<uint8_t, step> tag;
  uint64_t bits = 0;
  for (size_t lane = 0; lane < step; lane += hn::MaxLanes(tag)) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text) + lane;
    auto differences = hn::Zero(tag);
    for (const size_t i : {size_t{0}, part.size() / 2, part.size() - 1}) {
      const auto wanted = hn::Set(tag, static_cast<uint8_t>(part[i]));
      differences = hn::Or(differences, hn::Xor(hn::LoadU(tag, bytes + i), wanted));
    }
    bits |= hn::BitsFromMask(tag, hn::Eq(differences, hn::Zero(tag))) << lane;
  }
  return bits;
}

// Reading past a string's end is harmless while it stays in the page of its last byte.
HWY_INLINE bool can_read_past(std::string_view text) {
  constexpr uintptr_t page = 4096;
  return !HWY_IS_ASAN && reinterpret_cast<uintptr_t>(&text.back()) % page < page - step;
}

size_t find(std::string_view text, std::string_view part) {
  const size_t positions = text.size() - part.size() + 1;
  for (size_t start = 0; start < positions; start += step) {
    const size_t count = std::min(positions - start, step);
    if (!can_read_past(text) && count < step) [[unlikely]] {
      return text.find(part, start);
    }
    uint64_t bits = candidates(text.data() + start, part) & (~uint64_t{0} >> (step - count));
    for (; bits != 0; bits &= bits - 1) {
      const size_t at = start + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits);
      // The test has seen all of a short part.
      if (part.size() <= 3 || std::memcmp(text.data() + at, part.data(), part.size()) == 0)
        return at;
    }
  }
  return std::string_view::npos;
}

}  // namespace graft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graft {

HWY_EXPORT(find);

size_t find_bytes(std::string_view text, std::string_view part) noexcept {
  if (part.empty()) return 0;
  if (part.size() == 1) return text.find(part[0]);
  if (part.size() > text.size()) return std::string_view::npos;
  return HWY_DYNAMIC_DISPATCH(find)(text, part);
}

}  // namespace graft
#endif
