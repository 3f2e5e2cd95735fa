# The style sheet is built in, with the hash by which the page's security policy allows it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS style.css)
file(READ style.css style)
string(SHA256 style_hash "${style}")
string(REGEX REPLACE "(..)" "0x\\1," style_hash ${style_hash})
configure_file(style.hpp.in generated/style.hpp @ONLY)

braid_tool(page SOURCES *.cpp
           LIBRARIES braid::framework)
target_include_directories(braid_tool_page SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
