#pragma once

// SQL's functions, for Cols. Text names a column where Spark's DataFrames take a name, which is
// mostly in the first place, and is otherwise a literal: `fn::split("path", "/")`.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "graft/session/frame/col.h"

namespace graft::fn {

// Any function that the session has: `fn::Named{"soundex"}("surname")`. It keeps no copy of `name`.
struct Named {
  static constexpr size_t all = SIZE_MAX;

  std::string_view name;
  size_t columns = 1;  // how many of the first arguments are names of columns, if they are text

  template <class... Arguments>
  Col operator()(const Arguments&... arguments) const {
    Cols values;
    (values.push_back(argument(arguments, values.size() < columns)), ...);
    return call(values);
  }
  Col call(const Cols& arguments) const;

 private:
  static Col new_parameter();
  static Col lambda(const Cols& parameters, const Col& body);

  template <class T>
  static Col argument(const T& given, bool is_column) {
    if constexpr (ColOrName<T>) {
      return is_column ? to_col(given) : Col(given);
    } else if constexpr (std::convertible_to<T, Col>) {
      return given;
    } else if constexpr (std::invocable<T, Col>) {
      const Col x = new_parameter();
      return lambda({x}, given(x));
    } else {
      const Col x = new_parameter();
      const Col y = new_parameter();
      return lambda({x, y}, given(x, y));
    }
  }
};

// `when(a < 0, "debt").when(a > 0, "credit").otherwise("even")`. Without otherwise(), it is NULL.
Col when(const Col& condition, const Col& result);
inline Col asc(const ColOrName auto& key) { return to_col(key).asc(); }
inline Col desc(const ColOrName auto& key) { return to_col(key).desc(); }
Col count_distinct(const Cols& values);
inline Col count_distinct(const Columns auto&... values) {
  return count_distinct(to_cols(values...));
}
// SQL's `struct`.
inline constexpr Named record{"struct", Named::all};

// Aggregates. `count("*")` counts rows.
inline constexpr Named any_value{"any_value"};
inline constexpr Named approx_count_distinct{"approx_count_distinct"};
inline constexpr Named avg{"avg"};
inline constexpr Named bool_and{"bool_and"};
inline constexpr Named bool_or{"bool_or"};
inline constexpr Named collect_list{"collect_list"};
inline constexpr Named collect_set{"collect_set"};
inline constexpr Named corr{"corr", 2};
inline constexpr Named count{"count"};
inline constexpr Named count_if{"count_if"};
inline constexpr Named covar_pop{"covar_pop", 2};
inline constexpr Named covar_samp{"covar_samp", 2};
inline constexpr Named first{"first"};
inline constexpr Named grouping{"grouping"};
inline constexpr Named last{"last"};
inline constexpr Named max{"max"};
inline constexpr Named max_by{"max_by", 2};
inline constexpr Named median{"median"};
inline constexpr Named min{"min"};
inline constexpr Named min_by{"min_by", 2};
inline constexpr Named mode{"mode"};
inline constexpr Named percentile{"percentile"};
inline constexpr Named percentile_approx{"percentile_approx"};
inline constexpr Named stddev{"stddev"};
inline constexpr Named stddev_pop{"stddev_pop"};
inline constexpr Named sum{"sum"};
inline constexpr Named var_pop{"var_pop"};
inline constexpr Named variance{"variance"};

// Window functions.
inline constexpr Named cume_dist{"cume_dist"};
inline constexpr Named dense_rank{"dense_rank"};
inline constexpr Named lag{"lag"};
inline constexpr Named lead{"lead"};
inline constexpr Named nth_value{"nth_value"};
inline constexpr Named ntile{"ntile", 0};
inline constexpr Named percent_rank{"percent_rank"};
inline constexpr Named rank{"rank"};
inline constexpr Named row_number{"row_number"};

// Choices.
inline constexpr Named coalesce{"coalesce", Named::all};
inline constexpr Named greatest{"greatest", Named::all};
inline constexpr Named least{"least", Named::all};
inline constexpr Named nullif{"nullif", 2};

// Numbers.
inline constexpr Named ln{"ln"};
inline constexpr Named pmod{"pmod", 2};
inline constexpr Named rand{"rand", 0};
inline constexpr Named randn{"randn", 0};
inline constexpr Named sign{"sign"};

// Text.
inline constexpr Named concat{"concat", Named::all};
inline constexpr Named initcap{"initcap"};
inline constexpr Named instr{"instr"};
inline constexpr Named length{"length"};
inline constexpr Named lower{"lower"};
inline constexpr Named lpad{"lpad"};
inline constexpr Named ltrim{"ltrim"};
inline constexpr Named regexp_extract{"regexp_extract"};
inline constexpr Named regexp_replace{"regexp_replace"};
inline constexpr Named rpad{"rpad"};
inline constexpr Named rtrim{"rtrim"};
inline constexpr Named split{"split"};
inline constexpr Named substring{"substring"};
inline constexpr Named trim{"trim"};
inline constexpr Named upper{"upper"};

// Dates and times.
inline constexpr Named add_months{"add_months"};
inline constexpr Named current_date{"current_date"};
inline constexpr Named current_timestamp{"current_timestamp"};
inline constexpr Named date_add{"date_add"};
inline constexpr Named date_format{"date_format"};
inline constexpr Named date_sub{"date_sub"};
inline constexpr Named datediff{"datediff", 2};
inline constexpr Named day{"day"};
inline constexpr Named dayofweek{"dayofweek"};
inline constexpr Named hour{"hour"};
inline constexpr Named minute{"minute"};
inline constexpr Named month{"month"};
inline constexpr Named quarter{"quarter"};
inline constexpr Named second{"second"};
inline constexpr Named to_date{"to_date"};
inline constexpr Named to_timestamp{"to_timestamp"};
inline constexpr Named year{"year"};

// Nested values.
inline constexpr Named array{"array", Named::all};
inline constexpr Named array_contains{"array_contains"};
inline constexpr Named array_distinct{"array_distinct"};
inline constexpr Named array_join{"array_join"};
inline constexpr Named element_at{"element_at"};
inline constexpr Named explode{"explode"};
inline constexpr Named explode_outer{"explode_outer"};
inline constexpr Named from_json{"from_json"};
inline constexpr Named get_json_object{"get_json_object"};
inline constexpr Named map{"map", Named::all};
inline constexpr Named map_keys{"map_keys"};
inline constexpr Named posexplode{"posexplode"};
inline constexpr Named size{"size"};
inline constexpr Named sort_array{"sort_array"};
inline constexpr Named to_json{"to_json"};

// With lambdas: `filter("prices", [](Col price) { return price > 2; })`.
inline constexpr Named aggregate{"aggregate"};
inline constexpr Named exists{"exists"};
inline constexpr Named filter{"filter"};
inline constexpr Named forall{"forall"};
inline constexpr Named zip_with{"zip_with", 2};

// Others.
inline constexpr Named hash{"hash", Named::all};
inline constexpr Named md5{"md5"};
inline constexpr Named monotonically_increasing_id{"monotonically_increasing_id"};
inline constexpr Named sha2{"sha2"};
inline constexpr Named xxhash64{"xxhash64", Named::all};

// The C library or `graft` has these names too. As functions, they overload those under
// `using namespace graft::fn`. That cannot be done for rand(), which then needs its `fn::`.
Col abs(const ColOrName auto& x) { return Named{"abs"}(x); }
Col exp(const ColOrName auto& x) { return Named{"exp"}(x); }
Col isnan(const ColOrName auto& x) { return Named{"isnan"}(x); }
Col log10(const ColOrName auto& x) { return Named{"log10"}(x); }
Col map_values(const ColOrName auto& x) { return Named{"map_values"}(x); }
Col sqrt(const ColOrName auto& x) { return Named{"sqrt"}(x); }
Col ceil(const ColOrName auto& x, const auto&... scale) { return Named{"ceil"}(x, scale...); }
Col floor(const ColOrName auto& x, const auto&... scale) { return Named{"floor"}(x, scale...); }
Col round(const ColOrName auto& x, const auto&... scale) { return Named{"round"}(x, scale...); }
template <class Base, class Exponent>
  requires ColOrName<Base> || ColOrName<Exponent>
Col pow(const Base& base, const Exponent& exponent) {
  return Named{"pow", 2}(base, exponent);
}
Col transform(const ColOrName auto& values, const auto& f) { return Named{"transform"}(values, f); }

}  // namespace graft::fn
