# libgraft: the one shared library, which owns the node kinds. It links no phase.

# Headers sit beside their sources, and are included as "graft/<folder>/<name>.h".
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/graft)
foreach(folder trees rules algebra runtime files session analyzer planner codegen plugins testing tools
               tests)
  file(CREATE_LINK ../../../${folder} ${PROJECT_BINARY_DIR}/include/graft/${folder} SYMBOLIC)
endforeach()

add_library(graft_headers INTERFACE)
target_include_directories(graft_headers INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                           $<INSTALL_INTERFACE:include>)
target_link_libraries(graft_headers INTERFACE absl::flat_hash_map absl::flat_hash_set absl::hash
                      absl::strings absl::time fmt::fmt)
target_include_directories(graft_headers SYSTEM INTERFACE $<BUILD_INTERFACE:${HANA_INCLUDE_DIR}>)
target_compile_features(graft_headers INTERFACE cxx_std_20)

# Every target that speaks SQL shares this precompiled header.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cc CONTENT "")
add_library(graft_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cc)
target_link_libraries(graft_precompiled PRIVATE graft_headers)
target_precompile_headers(graft_precompiled PRIVATE [["graft/algebra/algebra.h"]])

graft_sources(core_sources trees rules)
add_library(graft_core OBJECT ${core_sources})
target_link_libraries(graft_core PUBLIC graft_headers PRIVATE nlohmann_json::nlohmann_json)

graft_sources(sql_sources algebra runtime files session)
add_library(graft SHARED ${sql_sources} $<TARGET_OBJECTS:graft_core>)
target_link_libraries(graft PUBLIC graft_headers
                      PRIVATE hwy::hwy mimalloc TBB::tbb utf8proc::utf8proc ZLIB::ZLIB
                              zstd::libzstd_shared ${CMAKE_DL_LIBS})
find_package(Iconv REQUIRED)
find_package(simdjson REQUIRED)
target_link_libraries(graft PRIVATE Iconv::Iconv $<LINK_ONLY:simdjson::simdjson>)
target_link_options(graft PRIVATE LINKER:-Bsymbolic-functions)
graft_precompile(graft)
add_library(graft::graft ALIAS graft)
