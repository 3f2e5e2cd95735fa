braid_library(
  fingerprints
  SOURCES code_graph.cpp descriptions.cpp fingerprinter.cpp hang_site.cpp normaliser.cpp
          program_code.cpp route.cpp source_text.cpp
  PUBLIC braid::symbols)
