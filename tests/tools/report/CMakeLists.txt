add_library(braid_test_browser STATIC EXCLUDE_FROM_ALL browser.cpp)
target_link_libraries(braid_test_browser PUBLIC braid_test_support
                      PRIVATE braid::framework nlohmann_json::nlohmann_json)
target_compile_options(braid_test_browser PRIVATE -O0)
braid_warnings(braid_test_browser)

braid_test(page SOURCES page_test.cpp LIBRARIES braid_test_browser braid_tool_page)
braid_test(report SOURCES campaign.cpp cov_test.cpp report_test.cpp stuck_test.cpp
           LIBRARIES braid_test_browser braid_tool_report
           NEEDS braid eclipser fuzzolic report_targets braid-qemu-aarch64 braid-qemu-arm
                 braid-qemu-i386 braid-qemu-mips braid-qemu-mipsel)
