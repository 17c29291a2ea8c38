# The report is part of the library. Its page is put together here and compiled in as text.
set(scripts packet text hardware placement focus
            overview map grid_map layer_map tables details host charts main)
list(TRANSFORM scripts REPLACE ".+" "page/\\0.js")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html page/style.css ${scripts})
set(script "")
foreach(file IN LISTS scripts)
    file(READ ${file} text)
    # Each is a literal of its own, as compilers need take none of more than 64 KiB.
    string(APPEND script ")page\" + R\"page(${text}")
endforeach()
file(READ page/style.css style)
file(READ page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
configure_file(page.cpp.in page.cpp @ONLY)
target_sources(topomgr-setup PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
