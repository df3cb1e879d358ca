# clang's -verify fails on any error that the file does not expect at that very line, so an error
# inside a header fails the test.
add_test(NAME compile_fail/mistakes
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -ferror-limit=0
                 -I${PROJECT_BINARY_DIR}/include -Xclang -verify
                 -Xclang -verify-ignore-unexpected=note ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cc)
