#pragma once

// An aggregate function, written once as a struct:
//
//   struct BitOr {
//     struct State { int64_t bits; bool seen; };
//     void update(State& state, int64_t x) const { state = {state.bits | x, true}; }
//     void merge(State& into, const State& from) const { if (from.seen) update(into, from.bits); }
//     Status finish(int64_t& out, const State& state) const {
//       out = state.bits;
//       return state.seen ? Status::ok : Status::null;
//     }
//   };
//   define_aggregate<BitOr>(module, {"bit_or"}, {TypeId::bigint}, TypeId::bigint);
//
// Parameters, prepared constants and `error` are as for a kernel (kernel.h).
//
// - Rows with a NULL argument are left out. `update` may declare fewer parameters than the call has
//   arguments, and only `finish` can fail.
// - A State starts as zeros and is aligned to 8: one that holds an Int128 is declared
//   `struct GRAFT_STATE State`.
// - A State that points into an arena takes `Arena&` as the second parameter of `update` and
//   `merge`, and has `save(const State&, std::string&)` and `load(State&, Arena&, string_view)`.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "graft/algebra/interfaces/arguments.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/slots.h"

#define GRAFT_STATE [[gnu::packed, gnu::aligned(8)]]

namespace graft {

using AccumulatorPtr = std::shared_ptr<const Accumulator>;
using BindAccumulator = std::function<AccumulatorPtr(const Binding&)>;

namespace detail {

struct UpdatePass {
  Slots slots;
  size_t rows;
  const uint8_t* skipped;
  Arena* arena;
};

struct AccumulatorCode {
  Erased erased;
  size_t state_size;
  void (*update)(const void* prepared, const UpdatePass& pass, States states);
  void (*update_one)(const void* prepared, const UpdatePass& pass, std::byte* state);
  void (*merge)(const void* prepared, States into, States from, Arena& arena);
  void (*finish)(const void* prepared, States states, void* results, Status* statuses);
  // Null for a state that is its own bytes.
  void (*save)(const void* prepared, const std::byte* state, std::string& out);
  void (*load)(const void* prepared, std::string_view saved, std::byte* state, Arena& arena);
  RowCall::Entry entry;
};

// Takes ownership of `prepared`.
AccumulatorPtr make_accumulator(const AccumulatorCode& code, const void* prepared,
                                const Binding& binding);

template <class Base, class Out, class State>
Out finished_type(Status (Base::*)(Out&, const State&) const);

template <class A, bool UsesArena, class Indices, class... In>
struct DerivedAccumulator;

template <class A, bool UsesArena, size_t... I, class... In>
struct DerivedAccumulator<A, UsesArena, std::index_sequence<I...>, In...> {
  using State = typename A::State;
  using Out = decltype(finished_type(&A::finish));
  static_assert(alignof(State) <= 8, "declare it as `struct GRAFT_STATE State`");
  static_assert(std::is_trivially_copyable_v<State>);

  static State& state_at(void* address) { return *static_cast<State*>(address); }

  [[gnu::always_inline, gnu::flatten]] static void apply(const A& aggregate, State& state,
                                                         Arena* arena, [[maybe_unused]] size_t row,
                                                         const Cursor<In>&... in) {
    if constexpr (UsesArena) {
      aggregate.update(state, *arena, in[row]...);
    } else {
      aggregate.update(state, in[row]...);
    }
  }

  template <class StateOf>
  static void each_row(const A& aggregate, const UpdatePass pass, StateOf state_of,
                       const Cursor<In>... in) {
    for (size_t row = 0; row < pass.rows; ++row) {
      if (!pass.skipped || !pass.skipped[row]) [[likely]] {
        apply(aggregate, state_of(row), pass.arena, row, in...);
      }
    }
  }

  static void update(const void* prepared, const UpdatePass& pass, States states) {
    each_row(
        prepared_as<A>(prepared), pass,
        [states](size_t row) -> State& { return state_at(states[row]); },
        Cursor<In>(pass.slots, I)...);
  }

  static void update_one(const void* prepared, const UpdatePass& pass, std::byte* state) {
    State local = state_at(state);  // so that it stays in registers
    each_row(
        prepared_as<A>(prepared), pass, [&local](size_t) -> State& { return local; },
        Cursor<In>(pass.slots, I)...);
    state_at(state) = local;
  }

  static void merge(const void* prepared, States into, States from, Arena& arena) {
    const A& aggregate = prepared_as<A>(prepared);
    for (size_t i = 0; i < into.size(); ++i) {
      if constexpr (UsesArena) {
        aggregate.merge(state_at(into[i]), arena, state_at(from[i]));
      } else {
        aggregate.merge(state_at(into[i]), state_at(from[i]));
      }
    }
  }

  static void finish(const void* prepared, States states, void* results, Status* statuses) {
    const A& aggregate = prepared_as<A>(prepared);
    for (size_t i = 0; i < states.size(); ++i) {
      Out out{};
      statuses[i] = aggregate.finish(out, state_at(states[i]));
      static_cast<Out*>(results)[i] = statuses[i] == Status::ok ? out : Out{};
    }
  }

  // The bitcode step of graft_module finds entries by this name.
  [[gnu::used]] static Status row_entry(const void* prepared, Arena* arena, void* state,
                                        [[maybe_unused]] const void* const* arguments) {
    apply(prepared_as<A>(prepared), state_at(state), arena, 0,
          Cursor<In>({arguments, nullptr}, I)...);
    return Status::ok;
  }

  static constexpr uint8_t slot_sizes[] = {sizeof(Out), Cursor<In>::size...};
  static constexpr AccumulatorCode code = [] {
    AccumulatorCode code{.erased = erase<A>(slot_sizes),
                         .state_size = (sizeof(State) + 7) / 8 * 8,
                         .update = update,
                         .update_one = update_one,
                         .merge = merge,
                         .finish = finish,
                         .entry = row_entry};
    if constexpr (UsesArena) {
      code.save = [](const void* prepared, const std::byte* state, std::string& out) {
        prepared_as<A>(prepared).save(*reinterpret_cast<const State*>(state), out);
      };
      code.load = [](const void* prepared, std::string_view saved, std::byte* state, Arena& arena) {
        prepared_as<A>(prepared).load(state_at(state), arena, saved);
      };
    }
    return code;
  }();
};

template <class A, class Base, class State, class... In>
DerivedAccumulator<A, false, std::index_sequence_for<In...>, In...> derive_accumulator(
    void (Base::*)(State&, In...) const);
template <class A, class Base, class State, class... In>
DerivedAccumulator<A, true, std::index_sequence_for<In...>, In...> derive_accumulator(
    void (Base::*)(State&, Arena&, In...) const);

}  // namespace detail

template <class A>
AccumulatorPtr make_accumulator(const Binding& binding, A aggregate) {
  using Derived = decltype(detail::derive_accumulator<A>(&A::update));
  return detail::make_accumulator(Derived::code, detail::store_prepared(std::move(aggregate)),
                                  binding);
}

// A BindAccumulator. It hands the binding to A's constructor, if A has such a one.
template <class A>
AccumulatorPtr accumulator_of(const Binding& binding) {
  return make_accumulator(binding, detail::prepare<A>(binding));
}

void define_aggregate(Module& module, Names names, const Resolve& resolve,
                      const BindAccumulator& bind);

// An aggregate with one signature. It may give NULL unless A has
// `static constexpr bool never_null = true;`.
template <class A>
void define_aggregate(Module& module, Names names, std::vector<DataType> parameters,
                      DataType result) {
  constexpr bool never_null = requires { requires A::never_null; };
  define_aggregate(module, names,
                   fixed_signature({.parameters = std::move(parameters),
                                    .result = result,
                                    .gives_null = !never_null,
                                    .never_null = never_null,
                                    .can_fail = detail::Fallible<A>}),
                   accumulator_of<A>);
}

}  // namespace graft
