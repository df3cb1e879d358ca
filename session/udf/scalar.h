#pragma once

// Scalar functions from lambdas, which threads call at once:
//
//   define_lambda(module, "halve", [](double x) { return x / 2; });
//   define_lambda(module, "scores", [](std::span<const double> xs) { return model.predict(xs); });
//
// The second kind takes a span for each argument, and gives a vector as long. The result is NULL,
// with no call, where an argument is NULL whose parameter is no std::optional.

#include <span>
#include <utility>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/session/udf/signature.h"

namespace graft {
namespace udf {

// `compute` gets plain columns.
void define_scalar(Module& module, Declaration declaration, ColumnFunction compute);
void require_length(size_t results, size_t rows);

template <class R, class... P, size_t... I>
Column for_each_row(const auto& f, [[maybe_unused]] std::span<const Column> arguments, size_t rows,
                    std::index_sequence<I...> /*positions*/) {
  const std::tuple<typename Native<P>::Reader...> read{typename Native<P>::Reader(arguments[I])...};
  const auto result = [&]([[maybe_unused]] size_t row) -> R {
    return f(std::get<I>(read)(row)...);
  };
  if constexpr (std::is_arithmetic_v<R>) {
    return Native<R>::write(sql_type<R>(), rows, result);
  } else {
    static_assert(!borrows<R> || (std::is_trivially_destructible_v<P> && ...),
                  "a std::string_view result could point into an argument that is gone");
    std::vector<R> results;
    results.reserve(rows);
    for (size_t row = 0; row < rows; ++row) results.push_back(result(row));
    return to_column(results);
  }
}

// A column as a span, without a copy if its slots are the objects.
template <class T>
class SpanOf {
 public:
  explicit SpanOf(const Column& column) {
    if constexpr (std::is_signed_v<T> || std::same_as<T, bool>) {
      all_ = {column->slots<T>(), column->size};
    } else {
      const typename Native<T>::Reader read(column);
      for (size_t row = 0; row < column->size; ++row) objects_.push_back(read(row));
      all_ = objects_;
    }
  }
  std::span<const T> get() const { return all_; }

 private:
  std::vector<T> objects_;
  std::span<const T> all_;
};

template <class R, class... P>
void define(Module& module, std::string name, auto f, Purity purity,
            std::type_identity<std::tuple<P...>> /*parameters*/) {
  define_scalar(module, {std::move(name), fields_of<P...>(), fields_of<R>()[0], purity},
                [f = std::move(f)](std::span<const Column> arguments, size_t rows) {
                  return for_each_row<R, P...>(f, arguments, rows, std::index_sequence_for<P...>());
                });
}

template <class Results, class... P>
  requires(sizeof...(P) > 0)
void define(Module& module, std::string name, auto f, Purity purity,
            std::type_identity<std::tuple<std::span<const P>...>> /*parameters*/) {
  using R = typename Results::value_type;
  define_scalar(module, {std::move(name), fields_of<P...>(), fields_of<R>()[0], purity},
                [f = std::move(f)](std::span<const Column> arguments, size_t rows) {
                  const auto write = [&](const SpanOf<P>&... columns) {
                    const Results results = f(columns.get()...);
                    require_length(results.size(), rows);
                    return to_column(results);
                  };
                  size_t i = 0;
                  return std::apply(write, std::tuple<SpanOf<P>...>{SpanOf<P>(arguments[i++])...});
                });
}

}  // namespace udf

template <class F>
void define_lambda(Module& module, std::string name, F f, Purity purity = Purity::pure) {
  using Deduced = udf::SignatureOf<F>;
  udf::define<typename Deduced::Result>(module, std::move(name), std::move(f), purity,
                                        std::type_identity<typename Deduced::Arguments>());
}

}  // namespace graft
