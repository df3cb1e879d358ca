# The page's files become one string in the program.
set(assets page.html viewer.css layout.js drawing.js viewer.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
foreach(asset ${assets})
  file(READ ${asset} ${asset})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
file(CONFIGURE OUTPUT template.cc @ONLY CONTENT
     "namespace graft::viewer {\nconst char* page_template() { return R\"page(@page@)page\"; }\n}\n")

graft_sources(sources .)
add_library(graft_viewer STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/template.cc)
target_link_libraries(graft_viewer PUBLIC graft PRIVATE nlohmann_json::nlohmann_json)
graft_precompile(graft_viewer)
