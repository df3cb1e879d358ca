// The input is cut into chunks, each of which one thread rearranges by bucket. A bucket is then a
// piece of each chunk.

#include "graft/runtime/sort/buckets.h"

#include <algorithm>
#include <numeric>

#include "graft/runtime/rows/row_format.h"

namespace graft {
namespace {

constexpr size_t bucket_rows = 8 * batch_capacity;
constexpr size_t max_buckets = 2048;
constexpr size_t min_piece_rows = 256;
constexpr size_t samples_per_bucket = 8;

size_t bucket_count(size_t rows) {
  return std::min((rows + bucket_rows - 1) / bucket_rows, max_buckets);
}

// A chunk's rows by bucket, and where each bucket ends.
struct Dealt {
  Batch rows;
  std::vector<uint32_t> ends;
};

std::vector<Pieces> chunks_of(Pieces rows, size_t chunk_rows) {
  std::vector<Pieces> chunks;
  size_t size = chunk_rows;
  for (Piece& piece : rows) {
    if (size >= chunk_rows) {
      chunks.emplace_back();
      size = 0;
    }
    size += piece.size;
    chunks.back().push_back(std::move(piece));
  }
  return chunks;
}

Buckets deal(Pieces rows, size_t count, Execution& execution,
             absl::FunctionRef<Dealt(Pieces chunk)> deal_chunk) {
  std::vector<Pieces> chunks =
      chunks_of(std::move(rows), std::max(bucket_rows, count * min_piece_rows));
  std::vector<Dealt> dealt(chunks.size());
  execution.for_each_morsel(chunks.size(),
                            [&](Task&, size_t i) { dealt[i] = deal_chunk(std::move(chunks[i])); });
  Buckets buckets(count);
  for (auto& [chunk, ends] : dealt) {
    const auto shared = std::make_shared<const Batch>(std::move(chunk));
    for (size_t bucket = 0, begin = 0; bucket < count; begin = ends[bucket++]) {
      if (ends[bucket] > begin) buckets[bucket].push_back({shared, begin, ends[bucket] - begin});
    }
  }
  std::erase_if(buckets, [](const Pieces& bucket) { return bucket.empty(); });
  return buckets;
}

// A row that falls between each bucket and the next, from a sample.
Piece choose_splitters(const Pieces& rows, const SortKeys& keys, size_t buckets) {
  const size_t step = count_rows(rows) / (buckets * samples_per_bucket);
  Pieces sample;
  // A regular step could fall in with a period of the data.
  for (size_t i = 0, piece = 0, start = 0; i < buckets * samples_per_bucket; ++i) {
    const size_t row = i * step + hash_word(i) % step;
    while (row >= start + rows[piece].size) start += rows[piece++].size;
    sample.push_back({rows[piece].batch, rows[piece].begin + row - start, 1});
  }
  const Batch all = joined(sample);
  const RowOrder order = order_rows(all, keys);
  std::vector<uint32_t> chosen;
  for (size_t i = 1; i < buckets; ++i) chosen.push_back(order.rows[i * samples_per_bucket]);
  return Piece::all_of(take(all, {chosen.data(), chosen.size()}));
}

Dealt split(Pieces chunk, const Piece& splitters, const SortKeys& keys) {
  chunk.insert(chunk.begin(), splitters);
  const Batch all = joined(std::exchange(chunk, {}));
  const RowOrder order = order_rows(all, keys, {.splitters = splitters.size});
  uint32_t* rows = order.rows.get();
  std::vector<uint32_t> ends;
  uint32_t count = 0;
  for (size_t i = 0; i < all.size; ++i) {
    if (rows[i] < splitters.size) {
      ends.push_back(count);
    } else {
      rows[count++] = rows[i];
    }
  }
  ends.push_back(count);
  return {take(all, {rows, count}), std::move(ends)};
}

Dealt scatter(const Batch& chunk, std::span<const SortKey> keys, size_t buckets) {
  Schema schema;
  for (const SortKey& key : keys) schema.push_back({"", chunk.columns[key.column]->type});
  const RowFormat format(schema, RowFormat::Use::group_key);
  RowBatch written(format);
  const auto bucket_of = allocate<uint16_t>(chunk.size);
  std::vector<uint32_t> places(buckets);
  std::vector<Column> columns(keys.size());
  for (size_t begin = 0; begin < chunk.size; begin += batch_capacity) {
    const size_t size = std::min(batch_capacity, chunk.size - begin);
    for (size_t i = 0; i < keys.size(); ++i)
      columns[i] = slice(chunk.columns[keys[i].column], begin, size);
    written.write(columns, Selection::all(size));
    written.hash();
    for (size_t i = 0; i < size; ++i) {
      ++places[bucket_of[begin + i] = (written.hashes()[i] >> 32) * buckets >> 32];
    }
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), uint32_t{0});
  const auto rows = allocate<uint32_t>(chunk.size);
  for (uint32_t row = 0; row < chunk.size; ++row) rows[places[bucket_of[row]]++] = row;
  return {take(chunk, {rows.get(), chunk.size}), std::move(places)};
}

}  // namespace

Buckets deal_by_range(Pieces rows, const SortKeys& keys, Execution& execution) {
  const size_t count = bucket_count(count_rows(rows));
  if (count <= 1) return Buckets(count, rows);
  const Piece splitters = choose_splitters(rows, keys, count);
  return deal(std::move(rows), count, execution,
              [&](Pieces chunk) { return split(std::move(chunk), splitters, keys); });
}

Buckets deal_by_hash(Pieces rows, std::span<const SortKey> keys, Execution& execution) {
  const size_t count = bucket_count(count_rows(rows));
  if (count <= 1 || keys.empty()) return Buckets(std::min<size_t>(count, 1), rows);
  return deal(std::move(rows), count, execution,
              [&](Pieces chunk) { return scatter(joined(std::exchange(chunk, {})), keys, count); });
}

}  // namespace graft
