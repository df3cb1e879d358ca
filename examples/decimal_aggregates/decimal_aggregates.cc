// The rule of section 4.3.2 of "Spark SQL: Relational Data Processing in Spark" (SIGMOD 2015).

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/builders.h"

using namespace graft;

// DecimalAggregates: a small decimal is added up as a 64-bit integer.
//   sum(price)   =>   make_decimal(sum(unscaled_value(price)), 17, 2)
//   avg(price)   =>   CAST(sum(price) / count(price) AS DECIMAL(11, 6)), and then as above
// A sum has 10 more digits than its values, and 18 fit. The avg() of integers is a double, which
// would round some averages the other way; the quotient of decimals has 20 digits to spare.
GRAFT_RULE(DecimalAggregates) {
  GRAFT_CASE((sum, x), sum = AggregateCall("sum", list(x), _, _), when(is_decimal_within(x, 8))) {
    const Expr total = aggregate_like(sum, "sum", unscaled_value(x, context), context);
    return make_decimal(total, type_of(sum), context);
  };
  GRAFT_CASE((avg, x), avg = AggregateCall("avg", list(x), _, _),
             when(is_decimal_within(x, 8) && deterministic(avg))) {
    const Expr count = Cast(aggregate_like(avg, "count", x, context), DataType::decimal(20, 0));
    return Cast(Divide(aggregate_like(avg, "sum", x, context), count), type_of(avg));
  };
}

GRAFT_PLUGIN(module) { module.rule(DecimalAggregates()); }
