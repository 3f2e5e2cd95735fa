braid_target_group(campaign_targets)
foreach(name records marks)
  braid_target(campaign_${name} x86_64 ${name}.c -O1 -s)
  braid_target(campaign_${name}_afl afl ${name}.c -O1)
endforeach()

# Two builds of a library, and a program that loads whichever a test puts beside it.
set(shared -shared -fPIC -Wl,-soname,libcampaign.so)
braid_target(libcampaign_1.so x86_64 library.c ${shared} -O1 -DSTEP=1)
braid_target(libcampaign_2.so x86_64 library.c ${shared} -O0 -DSTEP=2)
set(library ${PROJECT_BINARY_DIR}/targets/libcampaign_1.so)
braid_target(campaign_library_user x86_64 library.c ${library} -Wl,-rpath,$ORIGIN
             DEPENDS ${library})

braid_test(
  campaigns
  SOURCES *.cpp
  LIBRARIES braid::concolic braid::stages nlohmann_json::nlohmann_json
  NEEDS braid campaign_targets eclipser fuzzolic)
