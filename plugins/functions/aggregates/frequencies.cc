// Aggregates that count how often each value comes: collect_set, mode and approx_top_k.

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/constants.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"
#include "graft/plugins/functions/windows/sliding.h"

namespace graft::functions {
namespace {

// Packed values with their counts, in the order in which they first came. Zeros are an empty one.
class ValueCounts {
 public:
  [[gnu::always_inline]] void add(std::string_view key, int64_t count, Arena& arena) {
    if (2 * size_ >= index_.in_place<size_t>().size()) grow(arena);
    size_t& slot = slot_of(key);
    if (slot == 0) {
      slot = entries_.view().size() + 1;
      entries_.push(Header{0, key.size()}, arena);
      entries_.append(key, arena);
      entries_.append(std::string_view("\0\0\0\0\0\0\0", padded(key.size()) - key.size()), arena);
      ++size_;
    }
    reinterpret_cast<Header*>(&entries_.in_place<char>()[slot - 1])->count += count;
  }

  std::string_view entries() const { return entries_.view(); }

  // Calls `visit(key, count)`.
  static void for_each(std::string_view entries, auto visit) {
    while (!entries.empty()) {
      Header header{};
      std::memcpy(&header, entries.data(), sizeof header);
      visit(entries.substr(sizeof header, header.size), header.count);
      entries.remove_prefix(sizeof header + padded(header.size));
    }
  }

 private:
  struct Header {
    int64_t count;
    size_t size;
  };
  static size_t padded(size_t size) { return (size + 7) & ~size_t{7}; }

  // A packed integer is at most nine bytes, of which the first is always the same.
  static uint64_t hash(std::string_view key) {
    if (key.size() > 1 + sizeof(uint64_t)) return hash_key(key);
    uint64_t word = 0;
    std::memcpy(&word, key.data() + 1, key.size() - 1);
    return scramble(word);
  }

  [[gnu::always_inline]] size_t& slot_of(std::string_view key) {
    const auto slots = index_.in_place<size_t>();
    for (size_t at = hash(key);; ++at) {
      size_t& slot = slots[at & (slots.size() - 1)];
      if (slot == 0) return slot;
      const auto* header = reinterpret_cast<const Header*>(&entries()[slot - 1]);
      if (header->size == key.size() && std::memcmp(header + 1, key.data(), key.size()) == 0)
        return slot;
    }
  }

  void grow(Arena& arena) {
    index_.assign(std::string(std::max(4 * sizeof(size_t), 2 * index_.view().size()), 0), arena);
    for_each(entries(), [&](std::string_view key, int64_t) {
      slot_of(key) = key.data() - sizeof(Header) - entries().data() + 1;
    });
  }

  StateBytes entries_;
  StateBytes index_;  // open addressing: 1 more than an entry's offset, or 0
  size_t size_;
};

// The different values of one group.
struct Tally {
  bool less(size_t i, size_t j) const { return std::is_lt(compare_rows(*values, i, *values, j)); }
  std::vector<size_t> rows() const {
    std::vector<size_t> rows(counts.size());
    std::iota(rows.begin(), rows.end(), first);
    return rows;
  }
  int64_t count(size_t row) const { return counts[row - first]; }

  const ColumnData* values;
  size_t first;  // row of `values`
  std::span<const int64_t> counts;
};

class Counting : public Accumulator {
 public:
  using Answer = std::function<void(ColumnBuilder& out, const Tally& tally)>;

  Counting(const Binding& binding, bool counts_nulls, Answer answer)
      : value_(type_of(binding.arguments[0])),
        result_(binding.result),
        counts_nulls_(counts_nulls),
        answer_(std::move(answer)) {}

  size_t state_size() const override { return sizeof(ValueCounts); }

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    if (value_.storage() <= Storage::i64 && !counts_nulls_) {
      const Column values = flatten(arguments[0]);
      return with_integer(value_, [&]<class T>(T) { add_integers<T>(*values, states, arena); });
    }
    std::string key;
    for (size_t row = 0; row < states.size(); ++row) {
      if (!counts_nulls_ && arguments[0]->is_null(row)) continue;
      counts_at(states[row]).add(pack_key(*arguments[0], row, key), 1, arena);
    }
  }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override {
    const std::vector<std::byte*> groups(rows, state);
    update(arguments, {groups}, arena);
  }
  void merge(States into, States from, Arena& arena) const override {
    for (size_t i = 0; i < into.size(); ++i) load(counts_at(from[i]).entries(), into[i], arena);
  }

  Column finish(States states) const override {
    ColumnBuilder unpacked(value_);
    std::vector<int64_t> counts;
    std::vector<size_t> starts{0};
    for (size_t i = 0; i < states.size(); ++i) {
      ValueCounts::for_each(counts_at(states[i]).entries(),
                            [&](std::string_view key, int64_t count) {
                              unpack_row(key, unpacked);
                              counts.push_back(count);
                            });
      starts.push_back(counts.size());
    }
    const Column values = unpacked.finish();
    ColumnBuilder out(result_);
    for (size_t i = 0; i < states.size(); ++i) {
      answer_(out, {values.get(), starts[i],
                    std::span(counts).subspan(starts[i], starts[i + 1] - starts[i])});
    }
    return out.finish();
  }

  void save(const std::byte* state, std::string& out) const override {
    out.append(reinterpret_cast<const ValueCounts*>(state)->entries());
  }
  void load(std::string_view saved, std::byte* state, Arena& arena) const override {
    ValueCounts::for_each(saved, [&](std::string_view key, int64_t count) {
      counts_at(state).add(key, count, arena);
    });
  }

 private:
  template <class T>
  static void add_integers(const ColumnData& values, States states, Arena& arena) {
    std::array<char, 1 + sizeof(T)> key{1};  // as pack_key writes it
    for (size_t row = 0; row < states.size(); ++row) {
      if (values.is_null(row)) continue;
      std::memcpy(&key[1], values.slots<T>() + row, sizeof(T));
      counts_at(states[row]).add({key.data(), key.size()}, 1, arena);
    }
  }

  static ValueCounts& counts_at(std::byte* state) { return *reinterpret_cast<ValueCounts*>(state); }

  DataType value_;
  DataType result_;
  bool counts_nulls_;
  Answer answer_;
};

Signature resolve_set(const Arguments& arguments) {
  arguments.expect_count(1);
  return {.parameters = {arguments.as_orderable(0)},
          .result = DataType::array(arguments.type(0)),
          .never_null = true,
          .can_fail = false};
}

// Ascending, so that the order of the rows does not show.
void answer_set(ColumnBuilder& out, const Tally& tally) {
  std::vector<size_t> rows = tally.rows();
  std::ranges::sort(rows, [&](size_t i, size_t j) { return tally.less(i, j); });
  for (const size_t row : rows) out.child(0).append(*tally.values, row);
  out.close_row();
}

// mode(x), mode(x, deterministic), or the key of WITHIN GROUP, whether it ascends, and where NULLs
// go.
Signature resolve_mode(const Arguments& arguments) {
  arguments.expect_count(1, 3);
  if (arguments.size() > 1) {
    if (arguments[1].is(Literal) && !arguments.type(1).is(TypeId::boolean))
      arguments.reject(1, "BOOLEAN");
    arguments.constant(1, TypeId::boolean);
  }
  return {.parameters = arguments.types(),
          .result = arguments.type(0),
          .gives_null = true,
          .can_fail = false};
}

// Of values that are equally frequent, it takes the least, unless the order descends.
void answer_mode(bool ascending, ColumnBuilder& out, const Tally& tally) {
  if (tally.counts.empty()) return out.append_null();
  out.append(*tally.values, std::ranges::min(tally.rows(), [&](size_t i, size_t j) {
    if (tally.count(i) != tally.count(j)) return tally.count(i) > tally.count(j);
    return ascending ? tally.less(i, j) : tally.less(j, i);
  }));
}

class Mode final : public Counting, public FrameAggregator {
 public:
  Mode(const Binding& binding, bool ascending)
      : Counting(binding, false, std::bind_front(answer_mode, ascending)), ascending_(ascending) {}

  Column over_frames(std::span<const Column> arguments,
                     std::span<const RowRange> frames) const override {
    if (!arguments[0]->type.is_orderable()) return nullptr;
    return modes_over_frames(arguments[0], ascending_, frames);
  }

 private:
  bool ascending_;
};

AccumulatorPtr bind_mode(const Binding& binding) {
  return std::make_shared<Mode>(
      binding, binding.arguments.size() < 3 || constant_value(binding.arguments[1])->boolean());
}

size_t wanted_items(const Arguments& arguments) {
  const int64_t tracked =
      arguments.size() == 3 ? integer_argument(arguments, 2, 1, 1'000'000) : 10'000;
  return arguments.size() > 1 ? integer_argument(arguments, 1, 1, tracked) : 5;
}

Signature resolve_top(const Arguments& arguments) {
  arguments.expect_count(1, 3);
  wanted_items(arguments);
  const Schema fields = {{"item", arguments.as_orderable(0)}, {"count", TypeId::bigint}};
  return {.parameters = arguments.types(),
          .result = DataType::array(DataType::structure(fields)),
          .never_null = true,
          .can_fail = false};
}

AccumulatorPtr bind_top(const Binding& binding) {
  const size_t wanted = wanted_items(arguments_of(binding));
  return std::make_shared<Counting>(
      binding, true, [wanted](ColumnBuilder& out, const Tally& tally) {
        std::vector<size_t> top(std::min(wanted, tally.counts.size()));
        std::ranges::partial_sort_copy(tally.rows(), top, [&](size_t i, size_t j) {
          return tally.count(i) != tally.count(j) ? tally.count(i) > tally.count(j)
                                                  : tally.less(i, j);
        });
        for (const size_t row : top) {
          out.child(0).child(0).append(*tally.values, row);
          out.child(0).child(1).append(Value(tally.count(row)));
          out.child(0).close_row();
        }
        out.close_row();
      });
}

}  // namespace

void define_frequencies(Module& module) {
  define_aggregate(module, {"collect_set"}, resolve_set, [](const Binding& binding) {
    return std::make_shared<Counting>(binding, false, answer_set);
  });
  define_aggregate(module, {"mode"}, resolve_mode, bind_mode);
  define_aggregate(module, {"approx_top_k"}, resolve_top, bind_top);
}

}  // namespace graft::functions
