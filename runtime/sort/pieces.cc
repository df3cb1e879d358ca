#include "graft/runtime/sort/pieces.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "graft/algebra/data/bounds.h"

namespace graft {
namespace {

struct Part {
  Column column;
  size_t begin;
  size_t size;
};

bool is_encoded_like(const ColumnData& a, const ColumnData& b) {
  return a.encoding == b.encoding && a.encoding != Encoding::constant &&
         a.code_size == b.code_size && a.base == b.base && a.dictionary == b.dictionary;
}

// One owner for the text of all the parts, so that copies of the result stay cheap.
Owner text_of(std::span<const Part> parts) {
  auto owners = std::make_shared<std::vector<Owner>>();
  for (const Part& part : parts) {
    ColumnData holder;
    holder.share_strings(part.column);
    std::ranges::move(holder.owners, std::back_inserter(*owners));
  }
  return owners;
}

Column join_alike(std::span<const Part> parts, size_t rows) {
  const ColumnData& first = *parts[0].column;
  auto result = new_column(first.type, rows);
  result->encoding = first.encoding;
  result->code_size = first.code_size;
  result->base = first.base;
  result->dictionary = first.dictionary;
  result->bounds = first.bounds;
  const bool is_plain = first.encoding == Encoding::plain;
  const size_t width = is_plain ? slot_size(first.type.storage()) : first.code_size;
  auto* out = result->allocate_data<std::byte>(rows * width);
  bool has_nulls = false;
  for (const auto& [column, begin, size] : parts) {
    out = std::copy_n(column->slots<std::byte>() + begin * width, size * width, out);
    has_nulls |= column->nulls != nullptr;
    result->bounds = bounds_of_both(result->bounds, column->bounds);
  }
  if (has_nulls) {
    uint8_t* flags = result->allocate_nulls();
    for (const auto& [column, begin, size] : parts) {
      flags = column->nulls ? std::copy_n(column->nulls + begin, size, flags)
                            : std::fill_n(flags, size, 0);
    }
  }
  if (is_plain && first.type.storage() == Storage::string) result->owners.push_back(text_of(parts));
  return result;
}

Column join(std::span<Part> parts, size_t rows) {
  const Column first = parts[0].column;
  if (parts.size() == 1) return slice(first, parts[0].begin, rows);
  const auto is_alike = [&](const Part& part) { return is_encoded_like(*first, *part.column); };
  if (!first->type.is_nested() && std::ranges::all_of(parts, is_alike))
    return join_alike(parts, rows);

  if (first->type.storage() == Storage::string) {
    // concatenate() would copy the text.
    for (Part& part : parts) {
      if (part.column->encoding == Encoding::plain) continue;
      part = {flatten(slice(part.column, part.begin, part.size)), 0, part.size};
    }
    return join_alike(parts, rows);
  }
  std::vector<Column> slices;
  for (const auto& [column, begin, size] : parts) slices.push_back(slice(column, begin, size));
  return concatenate(slices);
}

Column with_own_text(const ColumnData& strings) {
  const std::span from(strings.slots<StringRef>(), strings.size);
  size_t bytes = 0;
  for (const StringRef& text : from) bytes += text.is_inline() ? 0 : text.size();
  auto result = new_column(strings.type, strings.size);
  auto* slots = result->allocate_data<StringRef>(strings.size);
  auto memory = allocate<char>(bytes);
  char* out = memory.get();
  for (const StringRef& text : from) {
    *slots++ = text.is_inline() ? text : StringRef({out, text.view().copy(out, text.size())});
    if (!text.is_inline()) out += text.size();
  }
  result->owners.push_back(std::move(memory));
  if (strings.nulls) std::copy_n(strings.nulls, strings.size, result->allocate_nulls());
  return result;
}

Column detached(const Column& column) {
  if (column->encoding != Encoding::plain) return column;
  if (column->type.storage() == Storage::string) return with_own_text(*column);
  if (!column->type.is_nested()) return column;
  // This leaves out the elements that no row has.
  auto result = std::make_shared<ColumnData>(*concatenate(std::array{column, slice(column, 0, 0)}));
  for (Column& child : result->children) child = detached(child);
  return result;
}

}  // namespace

Piece Piece::all_of(Batch batch) {
  const size_t size = batch.size;
  return {std::make_shared<const Batch>(std::move(batch)), 0, size};
}

Pieces pieces_of(std::vector<Batch> batches) {
  Pieces pieces;
  pieces.reserve(batches.size());
  for (Batch& batch : batches) pieces.push_back(Piece::all_of(std::move(batch)));
  return pieces;
}

size_t count_rows(std::span<const Piece> pieces) {
  size_t rows = 0;
  for (const Piece& piece : pieces) rows += piece.size;
  return rows;
}

Batch joined(std::span<const Piece> pieces) {
  Batch result{{}, count_rows(pieces)};
  std::vector<Part> parts;
  for (size_t i = 0; i < pieces[0].batch->columns.size(); ++i) {
    parts.clear();
    for (const auto& [batch, begin, size] : pieces)
      parts.push_back({batch->columns[i], begin, size});
    result.columns.push_back(join(parts, result.size));
  }
  return result;
}

Batch detached(const Batch& batch, Selection rows) {
  Batch result = take(batch, rows);
  for (Column& column : result.columns) column = detached(column);
  return result;
}

}  // namespace graft
