#include "graft/plugins/functions/collections/families.h"
#include "graft/plugins/functions/generators.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/windows/families.h"

GRAFT_PLUGIN(module) {
  using namespace graft::functions;
  define_arithmetic(module);
  define_math(module);
  define_rounding(module);
  define_bitwise(module);
  define_comparisons(module);
  define_casts(module);
  define_matching(module);
  define_slicing(module);
  define_building(module);
  define_letter_case(module);
  define_characters(module);
  define_binary_text(module);
  define_charsets(module);
  define_number_text(module);
  define_printf(module);
  define_hashes(module);
  define_random(module);
  define_datetime_fields(module);
  define_dates(module);
  define_datetime_formats(module);
  define_epochs(module);
  define_timestamps(module);
  define_time_units(module);
  define_intervals(module);
  define_constructors(module);
  define_accessors(module);
  define_arrays(module);
  define_sets(module);
  define_sequence(module);
  define_maps(module);
  define_mapping(module);
  define_stepping(module);
  define_miscellany(module);
  define_range(module);
  define_ranking(module);
  define_offsets(module);
  define_generators(module);
  define_counts(module);
  define_sums(module);
  define_extremes(module);
  define_moments(module);
  define_regression(module);
  define_percentiles(module);
  define_quantile_sketch(module);
  define_distinct_sketch(module);
  define_histogram(module);
  define_frequencies(module);
  define_listing(module);
  define_extreme_rows(module);
  define_bit_aggregates(module);
  define_picks(module);
}
