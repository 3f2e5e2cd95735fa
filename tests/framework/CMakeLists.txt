braid_test(
  framework
  SOURCES archive_test.cpp
          command_line_test.cpp
          corpus_test.cpp
          dictionary_test.cpp
          findings_test.cpp
          fuzzer_test.cpp
          in_flight_test.cpp
          journal_test.cpp
          output_directory_test.cpp
          scheduler_test.cpp
          status_test.cpp
          text_test.cpp
  LIBRARIES braid::feedbacks fmt::fmt)
