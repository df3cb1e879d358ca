#pragma once

#include <cstddef>
#include <string_view>

namespace graft {

// As text.find(part), with the widest SIMD that the machine has.
[[gnu::pure]] size_t find_bytes(std::string_view text, std::string_view part) noexcept;

}  // namespace graft
