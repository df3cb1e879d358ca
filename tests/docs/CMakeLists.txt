find_package(Python REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_test(NAME docs/samples
         COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compile_samples.py
                 ${CMAKE_CXX_COMPILER} ${PROJECT_BINARY_DIR}/include ${pages})
