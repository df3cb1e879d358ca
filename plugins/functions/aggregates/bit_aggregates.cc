// bit_and, bit_or and bit_xor, and the aggregates of bitmaps.

#include <algorithm>
#include <functional>
#include <string>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/state_bytes.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

template <class Combine, class T>
struct CombineBits {
  struct State {
    T bits;
    bool seen;
  };
  void update(State& state, T x) const {
    state = {state.seen ? static_cast<T>(Combine()(state.bits, x)) : x, true};
  }
  void merge(State& into, const State& from) const {
    if (from.seen) update(into, from.bits);
  }
  Status finish(T& out, const State& state) const {
    out = state.bits;
    return state.seen ? Status::ok : Status::null;
  }
};

// Bitmaps are combined as if those that are shorter ended in zeros.
template <bool Intersects>
struct Bitmaps {
  static constexpr bool never_null = true;
  static constexpr size_t size = 4096;

  struct State {
    StateBytes bytes;
    bool out_of_range;
  };

  std::span<char> bitmap(State& state, Arena& arena) const {
    if (!state.bytes.is_set()) state.bytes.assign(start, arena);
    return state.bytes.template in_place<char>();
  }
  void combine(State& state, Arena& arena, std::string_view other) const {
    const std::span<char> bytes = bitmap(state, arena);
    for (size_t i = 0; i < (Intersects ? size : std::min(size, other.size())); ++i) {
      const char byte = i < other.size() ? other[i] : '\0';
      bytes[i] = static_cast<char>(Intersects ? bytes[i] & byte : bytes[i] | byte);
    }
  }

  void merge(State& into, Arena& arena, const State& from) const {
    if (from.bytes.is_set()) combine(into, arena, from.bytes.view());
    into.out_of_range |= from.out_of_range;
  }
  Status finish(StringRef& out, const State& state) const {
    out = StringRef(state.bytes.is_set() ? state.bytes.view() : std::string_view(start));
    return state.out_of_range ? Status::failed : Status::ok;
  }
  void save(const State& state, std::string& out) const {
    out += state.out_of_range ? '!' : ' ';
    state.bytes.save(out);
  }
  void load(State& state, Arena& arena, std::string_view saved) const {
    state.out_of_range = saved[0] == '!';
    state.bytes.load(saved.substr(1), arena);
  }

  std::string start = std::string(size, Intersects ? '\xFF' : '\0');
};

template <bool Intersects>
struct CombineBitmaps : Bitmaps<Intersects> {
  void update(typename Bitmaps<Intersects>::State& state, Arena& arena,
              std::string_view other) const {
    this->combine(state, arena, other);
  }
};

struct ConstructBitmap : Bitmaps<false> {
  void update(State& state, Arena& arena, int64_t position) const {
    if (position < 0 || std::cmp_greater_equal(position, 8 * size)) {
      state.out_of_range = true;
    } else {
      char& byte = bitmap(state, arena)[position / 8];
      byte = static_cast<char>(byte | 1 << position % 8);
    }
  }
  static Error error(const Failure& /*failure*/) {
    return {"INVALID_BITMAP_POSITION", "A bitmap has the positions 0 to 32767."};
  }
};

namespace {

template <class Combine>
void define_combination(Module& module, Names names) {
  const auto resolve = [](const Arguments& arguments) {
    arguments.expect_count(1);
    const DataType type = arguments.type(0).is(TypeId::null) ? TypeId::integer : arguments.type(0);
    if (!type.is_integral()) arguments.reject(0, "an integer");
    return Signature{.parameters = {type}, .result = type, .gives_null = true, .can_fail = false};
  };
  define_aggregate(module, names, resolve, [](const Binding& binding) {
    return with_integer(binding.result, [&]<class T>(T) {
      return accumulator_of<CombineBits<Combine, T>>(binding);
    });
  });
}

}  // namespace

void define_bit_aggregates(Module& module) {
  constexpr TypeId binary = TypeId::binary;
  define_combination<std::bit_and<>>(module, {"bit_and"});
  define_combination<std::bit_or<>>(module, {"bit_or"});
  define_combination<std::bit_xor<>>(module, {"bit_xor"});
  define_aggregate<ConstructBitmap>(module, {"bitmap_construct_agg"}, {TypeId::bigint}, binary);
  define_aggregate<CombineBitmaps<false>>(module, {"bitmap_or_agg"}, {binary}, binary);
  define_aggregate<CombineBitmaps<true>>(module, {"bitmap_and_agg"}, {binary}, binary);
}

}  // namespace graft::functions
