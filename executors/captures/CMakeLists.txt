# Only a target in the emulator takes messages, so a harness need not link libpcap.
braid_library(captures SOURCES *.cpp PUBLIC braid::framework PRIVATE fmt::fmt PkgConfig::pcap)
