find_package(Python REQUIRED COMPONENTS Interpreter)

set(PARQUET_TESTING ${PROJECT_SOURCE_DIR}/../shared/parquet-testing
    CACHE PATH "The data files of apache/parquet-testing. Without them, their test is skipped.")

foreach(name public_files reading schemas skipping writing)
  add_test(NAME parquet/${name} COMMAND Python::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(parquet/${name} PROPERTIES
                       ENVIRONMENT GRAFT=${PROJECT_BINARY_DIR}/bin/graft)
endforeach()
set_property(TEST parquet/public_files APPEND PROPERTY ENVIRONMENT PARQUET_FILES=${PARQUET_TESTING})
set_tests_properties(parquet/public_files PROPERTIES SKIP_REGULAR_EXPRESSION "skipped=")
