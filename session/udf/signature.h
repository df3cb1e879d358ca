#pragma once

// What the functions from lambdas share.

#include <functional>
#include <string>
#include <tuple>
#include <type_traits>

#include "graft/algebra/interfaces/function.h"
#include "graft/session/native/rows.h"

namespace graft {

// Whether a function always gives the same for the same arguments, and does nothing else. Only then
// may it be folded, moved, or called once for equal arguments.
enum class Purity : uint8_t { pure, impure };

namespace udf {

template <class R, class... Parameters>
struct Deduced {
  using Result = std::decay_t<R>;
  using Arguments = std::tuple<std::decay_t<Parameters>...>;
};
template <class R, class... Parameters>
Deduced<R, Parameters...> deduce(std::function<R(Parameters...)>);

// Of a function, or of an object with one operator() that is no template.
template <class F>
using SignatureOf = decltype(deduce(std::function(std::declval<F>())));

template <class... Types>
Schema fields_of() {
  static_assert((NativeType<Types> && ...), "a parameter or the result has no SQL type");
  return {Field{"", sql_type<Types>(), is_nullable<Types>}...};
}

// A function in SQL's terms. A parameter that is not nullable never gets a NULL.
struct Declaration {
  std::string name;
  Schema parameters;
  Field result;
  Purity purity = Purity::pure;

  Signature resolve(std::span<const Expr> arguments) const;
  // Whether some row lacks a value that a parameter needs. If so, it gives the others in `kept`.
  bool drops_rows(std::span<const Column> arguments, size_t rows,
                  std::vector<uint32_t>& kept) const;
};

}  // namespace udf
}  // namespace graft
