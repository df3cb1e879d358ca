# Builds trees/ and rules/ alone, with a distribution's compiler and libraries. On Debian 12:
#
#   apt-get install g++ cmake libabsl-dev libboost-dev nlohmann-json3-dev
#   cmake -S examples/calculator -B build/calculator && cmake --build build/calculator
#   build/calculator/calculator "d(x * x + 3 * x, x)"

cmake_minimum_required(VERSION 3.25)
project(calculator LANGUAGES CXX)

find_package(absl REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(HANA_INCLUDE_DIR boost/hana.hpp REQUIRED)

# Graft's headers are included as "graft/<folder>/<name>.h".
cmake_path(SET graft NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/graft)
foreach(folder trees rules)
  file(CREATE_LINK ${graft}/${folder} ${PROJECT_BINARY_DIR}/include/graft/${folder} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS ${graft}/trees/*.cc ${graft}/rules/*.cc)
add_library(graft_core STATIC ${sources})
target_compile_features(graft_core PUBLIC cxx_std_20)
target_include_directories(graft_core PUBLIC ${PROJECT_BINARY_DIR}/include)
target_include_directories(graft_core SYSTEM PUBLIC ${HANA_INCLUDE_DIR})
target_link_libraries(graft_core PUBLIC absl::flat_hash_map absl::flat_hash_set absl::hash
                      absl::strings PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_executable(calculator main.cc parser.cc rules.cc)
target_link_libraries(calculator PRIVATE graft_core)

enable_testing()
include(tests.cmake)
