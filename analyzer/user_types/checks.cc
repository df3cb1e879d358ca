// What would go by a user-defined type's storage, and has no form that goes by the type.

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/window.h"
#include "graft/algebra/user_types/behaviour.h"
#include "graft/algebra/user_types/keys.h"
#include "graft/analyzer/user_types/user_types.h"

namespace graft::analyzer {
namespace {

bool is_keyed(const Expr& expr) { return has_own_order(type_of(expr)); }
bool is_users(const Expr& expr) { return behaviour_of(type_of(expr)) || is_keyed(expr); }

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

[[noreturn]] void refuse(std::string_view what, const Expr& value) {
  throw Error("UNSUPPORTED_FEATURE.USER_TYPE_ORDER",
              fmt::format("{} cannot follow the equality and order of {}. Apply it to {}(...), or "
                          "to a cast.",
                          what, to_sql(type_of(value)), key_function));
}

void check_aggregate(const std::string& name, const Exprs& arguments, bool distinct, bool window) {
  const auto keyed = std::ranges::find_if(arguments, is_keyed);
  if (keyed == arguments.end()) return;
  if (name.find("percentile") != name.npos ||
      is_one_of(name, {"median", "mode", "approx_top_k", "histogram_numeric"})) {
    refuse(fmt::format("`{}`", name), *keyed);
  }
  if (window && name == "collect_set") refuse("`collect_set` over a window", *keyed);
  if (is_one_of(name, {"min", "max"})) {
    // The value and its key would be of two draws.
    if (!deterministic(*keyed)) refuse(fmt::format("`{}` of a random value", name), *keyed);
  } else if (distinct && !is_one_of(name, {"count", "collect_set", "collect_list", "array_agg"})) {
    refuse(fmt::format("`{}` with DISTINCT", name), *keyed);
  }
}

bool has_range_offset(const Exprs& calls) {
  return std::ranges::any_of(collect(Tuple(calls), WindowCall), [](const auto& call) {
    const auto is_offset = [](const Expr& edge) { return edge && !edge.is(CurrentRow); };
    return call->unit == FrameUnit::range && (is_offset(call->start) || is_offset(call->end));
  });
}

}  // namespace

// CheckUserTypes: refuses an operator or an aggregate that a user type does not support.
GRAFT_RULE(CheckUserTypes, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(any_user_types())) {
    return plan.transform(
        GRAFT_CASES {
          GRAFT_CASE((x), commutes(Arithmetic(x = that(is_users), _)) | Negate(x = that(is_users)) |
                              commutes(StringTest(x = that(is_users), _)) |
                              Like(x = that(is_users), _, _) | Like(_, x = that(is_users), _)) {
            throw Error(
                "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                fmt::format("{} is neither a number nor text, however it is stored. Cast it.",
                            to_sql(type_of(x))));
          };
          GRAFT_CASE((use), use = AggregateCall.where()) {
            check_aggregate(use->function.name, use->arguments, use->distinct, false);
            return {};
          };
          GRAFT_CASE((use), use = WindowCall.where()) {
            check_aggregate(use->function.name, use->arguments, false, true);
            return {};
          };
          GRAFT_CASE((key, calls), Window(_, list(SortOrder(key, _, _)), calls, _),
                     when(is_keyed(key) && has_range_offset(calls))) {
            refuse("A RANGE frame with an offset", key);
          };
        },
        Scope::enter_nested);
  };
}

}  // namespace graft::analyzer
