#pragma once

// A scalar function, written once as a struct:
//
//   struct Halve {
//     Status operator()(int64_t& out, int64_t x) const {
//       out = x / 2;
//       return x % 2 == 0 ? Status::ok : Status::failed;
//     }
//     static Error error(const Failure& failure) { return {"ODD_NUMBER", "..."}; }
//   };
//   define_function<Halve>(module, {"halve"}, {TypeId::bigint}, TypeId::bigint);
//
// From it come the loop over columns, the try_ form and the entry for compiled code.
//
// - It never sees a NULL. Its parameters are slot types, `bool`, `std::string_view`, or a Variadic
//   of these. A string result is a StringRef, which may point into an argument, or into an
//   `Arena&` that is declared right after `out`.
// - Its members are its prepared constants, set by a constructor from `const Binding&`. It has no
//   statics. `static constexpr bool plain = true;` says that the members hold no pointer and leave
//   no padding, so that they can be compiled in.
// - It has `error` if it can return Status::failed, and `static constexpr bool gives_null = true;`
//   if it can return Status::null.
// - It is inlined into compiled code only if it is outside any anonymous namespace.

#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/arguments.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/slots.h"

namespace graft {

using KernelPtr = std::shared_ptr<const Kernel>;
using BindKernel = std::function<KernelPtr(const Binding&)>;

namespace detail {

// One run of a kernel over some rows.
class KernelPass {
 public:
  Slots slots{};
  size_t rows = 0;
  const uint8_t* skipped = nullptr;
  void* results = nullptr;
  Arena arena;

  // Makes the row NULL, or throws.
  virtual void reject(size_t row, Status status) = 0;

 protected:
  ~KernelPass() = default;
};

struct KernelCode {
  Erased erased;
  void (*loop)(const void* prepared, KernelPass& pass);
  RowCall::Entry entry;
  RowCall::Entry try_entry;
};

// Takes ownership of `prepared`.
KernelPtr make_kernel(const KernelCode& code, const void* prepared, const Binding& binding);

template <class K, bool UsesArena, class Out, class Indices, class... In>
struct DerivedKernel;

template <class K, bool UsesArena, class Out, size_t... I, class... In>
struct DerivedKernel<K, UsesArena, Out, std::index_sequence<I...>, In...> {
  [[gnu::always_inline, gnu::flatten]] static Status apply(const K& kernel, Out& out, Arena* arena,
                                                           size_t row, const Cursor<In>&... in) {
    if constexpr (UsesArena) {
      return kernel(out, *arena, in[row]...);
    } else {
      return kernel(out, in[row]...);
    }
  }

  static void each_row(const K& kernel, KernelPass& pass, const Cursor<In>... in) {
    Out* __restrict results = static_cast<Out*>(pass.results);
    const uint8_t* skipped = pass.skipped;
    for (size_t row = 0, rows = pass.rows; row < rows; ++row) {
      Out out{};
      if (!skipped || !skipped[row]) [[likely]] {
        const Status status = apply(kernel, out, &pass.arena, row, in...);
        if (status != Status::ok) [[unlikely]] {
          pass.reject(row, status);
          out = {};
        }
      }
      results[row] = out;
    }
  }

  static void loop(const void* prepared, KernelPass& pass) {
    each_row(prepared_as<K>(prepared), pass, Cursor<In>(pass.slots, I)...);
  }

  template <Status OnFailure>
  struct Form {
    // The bitcode step of graft_module finds entries by this name.
    [[gnu::used]] static Status row_entry(const void* prepared, Arena* arena, void* result,
                                          const void* const* arguments) {
      Out out{};
      const Status status =
          apply(prepared_as<K>(prepared), out, arena, 0, Cursor<In>({arguments, nullptr}, I)...);
      if (status == Status::ok) std::memcpy(result, &out, sizeof out);
      return status == Status::failed ? OnFailure : status;
    }
  };

  static constexpr uint8_t slot_sizes[] = {sizeof(Out), Cursor<In>::size...};
  static constexpr Status when_tried = Fallible<K> ? Status::null : Status::failed;
  static constexpr KernelCode code{erase<K>(slot_sizes), loop, Form<Status::failed>::row_entry,
                                   Form<when_tried>::row_entry};
};

template <class K, class Base, class Out, class... In>
DerivedKernel<K, false, Out, std::index_sequence_for<In...>, In...> derive_kernel(
    Status (Base::*)(Out&, In...) const);
template <class K, class Base, class Out, class... In>
DerivedKernel<K, true, Out, std::index_sequence_for<In...>, In...> derive_kernel(
    Status (Base::*)(Out&, Arena&, In...) const);

}  // namespace detail

template <class K>
KernelPtr make_kernel(const Binding& binding, K kernel) {
  using Derived = decltype(detail::derive_kernel<K>(&K::operator()));
  return detail::make_kernel(Derived::code, detail::store_prepared(std::move(kernel)), binding);
}

// A BindKernel. It hands the binding to K's constructor, if K has such a one.
template <class K>
KernelPtr kernel_of(const Binding& binding) {
  return make_kernel(binding, detail::prepare<K>(binding));
}

// For what a struct cannot say: nested types, and functions that are not strict. Both take their
// arguments plain. The first sees whole columns; the second appends one row to `out`.
using ColumnFunction = std::function<Column(std::span<const Column> arguments, size_t rows)>;
using RowFunction =
    std::function<void(ColumnBuilder& out, std::span<const Column> arguments, size_t row)>;
enum class Nulls : uint8_t { give_null, passed_in };
KernelPtr column_kernel(ColumnFunction function);
KernelPtr builder_kernel(const Binding& binding, Nulls nulls, RowFunction function);

// A kernel that gives NULL where `kernel`, which is bound to the same binding, raises an error.
KernelPtr try_form(const Binding& binding, KernelPtr kernel);

// `resolve` chooses the signature, and `bind` the kernel for it.
void define_function(Module& module, Names names, const Resolve& resolve, const BindKernel& bind);
// Registers only the try_ form of such a function.
void define_try_function(Module& module, Names names, const Resolve& resolve,
                         const BindKernel& bind);

// A function with one signature, whose flags follow from K.
template <class K>
void define_function(Module& module, Names names, std::vector<DataType> parameters,
                     DataType result) {
  define_function(module, names,
                  fixed_signature({.parameters = std::move(parameters),
                                   .result = result,
                                   .gives_null = requires { requires K::gives_null; },
                                   .can_fail = detail::Fallible<K>}),
                  kernel_of<K>);
}

}  // namespace graft
