#pragma once

// The families of the function library. Each is defined in the file of its name.

#include "graft/rules/module.h"

namespace graft::functions {

void define_arithmetic(Module& module);
void define_math(Module& module);
void define_rounding(Module& module);
void define_bitwise(Module& module);
void define_comparisons(Module& module);
void define_casts(Module& module);

void define_matching(Module& module);
void define_slicing(Module& module);
void define_building(Module& module);
void define_letter_case(Module& module);
void define_characters(Module& module);
void define_binary_text(Module& module);
void define_charsets(Module& module);
void define_number_text(Module& module);
void define_printf(Module& module);
void define_hashes(Module& module);
void define_random(Module& module);

void define_datetime_fields(Module& module);
void define_dates(Module& module);
void define_datetime_formats(Module& module);
void define_epochs(Module& module);
void define_timestamps(Module& module);
void define_time_units(Module& module);
void define_intervals(Module& module);

void define_constructors(Module& module);
void define_accessors(Module& module);
void define_miscellany(Module& module);
void define_range(Module& module);

void define_counts(Module& module);
void define_sums(Module& module);
void define_extremes(Module& module);
void define_moments(Module& module);
void define_regression(Module& module);
void define_percentiles(Module& module);
void define_quantile_sketch(Module& module);
void define_distinct_sketch(Module& module);
void define_histogram(Module& module);
void define_frequencies(Module& module);
void define_listing(Module& module);
void define_extreme_rows(Module& module);
void define_bit_aggregates(Module& module);
void define_picks(Module& module);

}  // namespace graft::functions
