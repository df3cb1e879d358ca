#include "graft/plugins/parquet/runs.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "graft/algebra/data/type.h"

namespace graft::parquet_source {
namespace {

constexpr size_t group_size = 8;
// Shorter repeats save little, and slow every reader down.
constexpr size_t min_repeat = 4 * group_size;

void append_varint(size_t number, ByteBuffer& out) {
  for (; number >= 0x80; number >>= 7) out.append_raw(static_cast<uint8_t>(number | 0x80));
  out.append_raw(static_cast<uint8_t>(number));
}

// Overwrites up to 16 bytes.
void pack_group(const uint16_t* numbers, int width, char* out) {
  const auto half = [width](const uint16_t* four) {
    return four[0] | uint64_t{four[1]} << width | uint64_t{four[2]} << 2 * width |
           uint64_t{four[3]} << 3 * width;
  };
  const UInt128 bits = half(numbers) | UInt128{half(numbers + 4)} << 4 * width;
  std::memcpy(out, &bits, sizeof bits);
}

void append_packed(std::span<const uint16_t> numbers, int width, ByteBuffer& out) {
  if (numbers.empty()) return;
  const size_t groups = (numbers.size() + group_size - 1) / group_size;
  append_varint(groups << 1 | 1, out);
  char* next = out.extend(groups * width);
  for (; numbers.size() > group_size; numbers = numbers.subspan(group_size), next += width) {
    pack_group(numbers.data(), width, next);
  }
  uint16_t last[group_size] = {};
  std::ranges::copy(numbers, last);
  pack_group(last, width, next);
}

template <size_t width>
void unpack_groups(const char* __restrict bytes, size_t groups, uint32_t* __restrict out) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t group = 0; group < groups; ++group, bytes += width, out += group_size) {
    for (size_t i = 0; i < group_size; ++i) {
      out[i] = load<uint64_t>(bytes + i * width / 8) >> i * width % 8 & ((1ULL << width) - 1);
    }
  }
}

constexpr auto unpackers = []<size_t... widths>(std::index_sequence<widths...>) {
  return std::array{&unpack_groups<widths>...};
}(std::make_index_sequence<33>());

}  // namespace

void append_repeated(uint16_t number, size_t count, int width, ByteBuffer& out) {
  append_varint(count << 1, out);
  out.append({reinterpret_cast<const char*>(&number), static_cast<size_t>(width + 7) / 8});
}

void append_runs(std::span<const uint16_t> numbers, int width, ByteBuffer& out) {
  size_t written = 0;
  for (size_t at = 0; at + min_repeat <= numbers.size();) {
    if (std::memcmp(&numbers[at], &numbers[at + 1], (min_repeat - 1) * sizeof(uint16_t)) != 0) {
      at += min_repeat;
      continue;
    }
    size_t end = at + min_repeat;
    while (end < numbers.size() && numbers[end] == numbers[at]) ++end;
    append_packed(numbers.subspan(written, at - written), width, out);
    append_repeated(numbers[at], end - at, width, out);
    at = written = end;
  }
  append_packed(numbers.subspan(written), width, out);
}

RunReader::RunReader(std::string_view bytes, unsigned width) : rest_(bytes), width_(width) {
  if (width >= unpackers.size()) throw std::range_error("a page's codes are too wide");
}

size_t RunReader::in_run(size_t count) {
  while (done_ == size_) {
    uint64_t header = 0;
    for (int shift = 0, byte = 0x80; byte & 0x80; shift += 7, rest_.remove_prefix(1)) {
      if (rest_.empty() || shift > 28) throw std::range_error("a page has too few values");
      byte = static_cast<uint8_t>(rest_[0]);
      header |= uint64_t(byte & 0x7F) << shift;
    }
    done_ = 0;
    size_ = header >> 1;
    packed_ = header & 1 ? rest_.data() : nullptr;
    // Some writers leave out the padding of the last group.
    const size_t bytes = std::min(rest_.size(), packed_ ? size_ * width_ : (width_ + 7) / 8);
    if (packed_) {
      size_ = width_ == 0 ? size_ * group_size : bytes * 8 / width_;
    } else {
      if (bytes * 8 < width_) size_ = 0;
      repeated_ = 0;
      std::memcpy(&repeated_, rest_.data(), bytes);
    }
    rest_.remove_prefix(bytes);
  }
  return std::min(count, size_ - done_);
}

void RunReader::read(uint32_t* out, size_t count) {
  while (count > 0) {
    size_t taken = in_run(count);
    if (!packed_) {
      std::fill_n(out, taken, repeated_);
    } else {
      const char* bytes = packed_ + done_ / group_size * width_;
      if (const size_t into_group = done_ % group_size) {
        uint32_t group[group_size];
        unpackers[width_](bytes, 1, group);
        taken = std::min(taken, group_size - into_group);
        std::copy_n(group + into_group, taken, out);
      } else {
        unpackers[width_](bytes, (taken + group_size - 1) / group_size, out);
      }
    }
    done_ += taken;
    out += taken;
    count -= taken;
  }
}

void RunReader::pick(std::span<const uint32_t> places, uint32_t* __restrict out, size_t count) {
  const uint64_t mask = (1ULL << width_) - 1;
  for (size_t passed = 0, i = 0; passed < count;) {
    const size_t taken = in_run(count - passed);
    for (; i < places.size() && places[i] < passed + taken; ++i) {
      const size_t bit = (done_ + places[i] - passed) * width_;
      out[i] = packed_ ? load<uint64_t>(packed_ + bit / 8) >> bit % 8 & mask : repeated_;
    }
    done_ += taken;
    passed += taken;
  }
}

void RunReader::skip(size_t count) {
  while (count > 0) {
    const size_t taken = in_run(count);
    done_ += taken;
    count -= taken;
  }
}

bool RunReader::repeats(uint32_t number, size_t count) {
  return in_run(count) == count && !packed_ && repeated_ == number;
}

}  // namespace graft::parquet_source
