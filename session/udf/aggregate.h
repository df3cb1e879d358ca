#pragma once

// An aggregate function from a state and three lambdas:
//
//   struct Logs { double sum = 0; int64_t count = 0; };
//   define_lambda_aggregate(module, "geomean", Logs{},
//       [](Logs& logs, double x) { logs = {logs.sum + std::log(x), logs.count + 1}; },
//       [](Logs& into, const Logs& from) { into = {into.sum + from.sum, into.count + from.count};
//       },
//       [](const Logs& logs) { return std::exp(logs.sum / logs.count); });
//
// A state is any type that can be copied. Each thread starts its own for a group from `empty`, and
// they are merged in any order. A row is left out where an argument is NULL whose parameter is no
// std::optional, and the result for a group with no rows left is NULL.

#include <memory>
#include <utility>

#include "graft/session/udf/signature.h"

namespace graft {
namespace udf {

// A group's state is made at its first row. These get pointers to them.
struct AggregateCode {
  using Groups = std::span<void* const>;

  std::function<std::shared_ptr<void>()> make;
  std::function<void(Groups states, std::span<const Column> plain)> update;
  std::function<void(void* into, const void* from)> merge;
  std::function<Column(Groups states)> finish;
};
void define_aggregate(Module& module, Declaration declaration, AggregateCode code);

template <class State, class... P, size_t... I>
void update_each(const auto& update, AggregateCode::Groups states,
                 [[maybe_unused]] std::span<const Column> arguments,
                 std::index_sequence<I...> /*positions*/) {
  const std::tuple<typename Native<P>::Reader...> read{typename Native<P>::Reader(arguments[I])...};
  for (size_t row = 0; row < states.size(); ++row) {
    update(*static_cast<State*>(states[row]), std::get<I>(read)(row)...);
  }
}

template <class State, class... P>
void define(Module& module, std::string name, State empty, auto update, auto merge, auto finish,
            std::type_identity<std::tuple<State, P...>> /*parameters of update*/) {
  using R = std::decay_t<decltype(finish(std::as_const(empty)))>;
  using Groups = AggregateCode::Groups;
  define_aggregate(module, {std::move(name), fields_of<P...>(), fields_of<R>()[0]},
                   {.make = [empty = std::move(empty)] { return std::make_shared<State>(empty); },
                    .update =
                        [update](Groups states, std::span<const Column> arguments) {
                          update_each<State, P...>(update, states, arguments,
                                                   std::index_sequence_for<P...>());
                        },
                    .merge =
                        [merge](void* into, const void* from) {
                          merge(*static_cast<State*>(into), *static_cast<const State*>(from));
                        },
                    .finish =
                        [finish](Groups states) {
                          std::vector<R> results;
                          results.reserve(states.size());
                          for (void* state : states)
                            results.push_back(finish(*static_cast<const State*>(state)));
                          return to_column(results);
                        }});
}

}  // namespace udf

template <class State, class Update>
void define_lambda_aggregate(Module& module, std::string name, State empty, Update update,
                             auto merge, auto finish) {
  udf::define(module, std::move(name), std::move(empty), update, merge, finish,
              std::type_identity<typename udf::SignatureOf<Update>::Arguments>());
}

}  // namespace graft
