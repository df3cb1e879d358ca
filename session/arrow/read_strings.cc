// Arrow's strings and binaries, as references into its own buffers.

#include <algorithm>
#include <array>
#include <bit>

#include "graft/session/arrow/array_reader.h"

namespace graft::c_data {
namespace {

// For each size up to max_inline, the bits of a StringRef's two words that hold text.
constexpr auto text_masks = [] {
  std::array<std::array<uint64_t, 2>, StringRef::max_inline + 1> masks{};
  for (size_t size = 0; size < masks.size(); ++size) {
    const UInt128 mask = ((UInt128{1} << 8 * size) - 1) << 32;
    masks[size] = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64)};
  }
  return masks;
}();

// StringRef({start, size}) with no branch on the size. It reads max_inline bytes in any case.
StringRef refer_to(const char* start, uint64_t size) {
  const auto [head_mask, tail_mask] = text_masks[std::min(size, StringRef::max_inline)];
  const uint64_t head = size | (uint64_t{load<uint32_t>(start, 0)} << 32 & head_mask);
  const uint64_t rest = load<uint64_t>(start + 4, 0) & tail_mask;
  const bool is_inline = size <= StringRef::max_inline;
  const uint64_t tail =
      __builtin_unpredictable(is_inline) ? rest : reinterpret_cast<uintptr_t>(start);
  return std::bit_cast<StringRef>(std::array{head, tail});
}

class StringReader {
 public:
  explicit StringReader(const ArrayReader& reader) : reader_(reader) {}

  void read() {
    if (reader_.field.layout == Layout::string_views) {
      read_views();
    } else if (reader_.field.layout == Layout::fixed_strings) {
      read_fixed();
    } else if (reader_.field.width == 4) {
      read_with_offsets<int32_t>();
    } else {
      read_with_offsets<int64_t>();
    }
    reader_.column.owners.push_back(reader_.owner);
    reader_.column.share_strings(copies_);
  }

 private:
  struct Bytes {
    const void* start;
    int64_t size;
  };

  template <class Offset>
  void read_with_offsets() {
    const void* offsets = reader_.array.buffers[1];
    const void* start = reader_.array.buffers[2];
    const bool has_bytes = start && reader_.array.length > 0;
    const Bytes bytes{start, has_bytes ? load<Offset>(offsets, reader_.end()) : 0};
    reader_.fill_slots<StringRef>([=, this](int64_t row) {
      return between(bytes, load<Offset>(offsets, row), load<Offset>(offsets, row + 1));
    });
  }

  void read_fixed() {
    const int64_t width = reader_.field.width;
    const Bytes bytes{reader_.array.buffers[1], reader_.end() * width};
    reader_.fill_slots<StringRef>(
        [=, this](int64_t row) { return between(bytes, row * width, (row + 1) * width); });
  }

  void read_views() {
    struct View {
      uint32_t size;
      uint32_t prefix;
      uint32_t buffer;
      uint32_t offset;
    };
    const void** buffers = reader_.array.buffers;
    const int64_t count = reader_.array.n_buffers - 3;
    reader_.fill_slots<StringRef>(
        [=, this, views = buffers[1], sizes = buffers[count + 2]](int64_t row) {
          const auto view = load<View>(views, row);
          if (view.size <= StringRef::max_inline) {
            return refer_to(static_cast<const char*>(views) + row * sizeof(View) + 4, view.size);
          }
          if (view.buffer >= count || !buffers[2 + view.buffer])
            reader_.fail("a view of a missing buffer");
          const Bytes bytes{buffers[2 + view.buffer], load<int64_t>(sizes, view.buffer)};
          return between(bytes, view.offset, int64_t{view.offset} + view.size);
        });
  }

  StringRef between(Bytes bytes, int64_t begin, int64_t end) {
    const uint64_t size = static_cast<uint64_t>(end) - begin;
    const bool has_padding = Int128{end} + allocation_padding <= bytes.size;
    if (begin >= 0 && size <= StringRef::max_size && end >= 0 && has_padding) [[likely]] {
      return refer_to(static_cast<const char*>(bytes.start) + begin, size);
    }
    return copy_between(bytes, begin, end);
  }

  // Kernels may read past a string's end, so the last few of a buffer are copied.
  [[gnu::noinline]] StringRef copy_between(Bytes bytes, int64_t begin, int64_t end) {
    if (begin < 0 || end < begin || end > bytes.size) reader_.fail("a string outside its buffer");
    const size_t size = end - begin;
    if (size > StringRef::max_size) reader_.fail("a string of 2 GiB or more");
    return copies_.copy({static_cast<const char*>(bytes.start) + begin, size});
  }

  const ArrayReader& reader_;
  Arena copies_;
};

}  // namespace

void read_strings(const ArrayReader& reader) { StringReader(reader).read(); }

}  // namespace graft::c_data
