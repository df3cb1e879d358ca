cmake_minimum_required(VERSION 3.25)
project(graft VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# A change inside libgraft does not relink what uses it.
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
# Tuned for x86-64-v2 itself, the compiler would split each AVX2 load and store in two.
add_compile_options(-march=x86-64-v2 -mtune=generic -Wall -Wextra -Wno-missing-field-initializers
                    -fno-semantic-interposition -ffp-contract=off)
# Each library that is opened adds to the start-up time, and Abseil is dozens.
add_link_options(LINKER:--as-needed)

find_package(absl REQUIRED)
find_path(HANA_INCLUDE_DIR boost/hana.hpp REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(mimalloc REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(utf8proc REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)

include(cmake/targets.cmake)
include(cmake/libgraft.cmake)

# Everything that a user runs: the command and its modules.
add_custom_target(modules)
add_custom_target(product)
add_dependencies(product modules)

enable_testing()
foreach(folder tools analyzer planner codegen plugins testing examples tests)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)
