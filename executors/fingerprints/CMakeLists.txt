braid_library(fingerprints SOURCES *.cpp PUBLIC braid::framework braid::symbols)
