graft_module(csv FOLDERS . LIBRARIES hwy::hwy)
# Tuned for x86-64-v2, the compiler would split each AVX2 load and store in two.
set_source_files_properties(records/structure.cc values/short_numbers.cc
                            PROPERTIES COMPILE_OPTIONS -mtune=generic SKIP_PRECOMPILE_HEADERS ON)
