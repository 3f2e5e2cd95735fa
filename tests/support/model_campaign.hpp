// A fixture that runs fuzzers on model targets, and reads what they leave behind.
#pragma once

#include <string>
#include <vector>

#include "support/model_executor.hpp"

namespace braid::test {

struct ModelCampaign {
  // `parts` are a fuzzer's, but for the monitor and the services. Returns the exit status.
  template <class Input = Bytes>
  int fuzz_parts(const Words& flags, auto... parts) {
    transcript.notices->clear();
    return fuzz_with<Input>(Fuzzer{std::move(parts)..., transcript, NoServices{}},
                            Words{"-o", dir / "out"} + flags);
  }

  // The contents of the files in one folder of the output.
  [[nodiscard]] Words saved(const std::string& folder) const {
    Words contents;
    for (const auto& file : files_in(dir / ("out/" + folder))) {
      contents.push_back(contents_of(file));
    }
    return contents;
  }

  [[nodiscard]] const Status& status() const { return *transcript.status; }
  [[nodiscard]] bool said(std::string_view part) const {
    return contains(*transcript.notices, part);
  }
  [[nodiscard]] std::string stats() const { return contents_of(dir / "out/stats.json"); }

  [[nodiscard]] Effort effort_of(std::string_view stage) const {
    for (const auto& [name, effort] : status().stages) {
      if (name == stage) return effort;
    }
    throw std::invalid_argument("no stage is called " + std::string(stage));
  }

  TempDir dir;
  Transcript transcript;
};

// Takes one edge for each leading byte that matches `word`. Returns whether all do.
inline bool spell(std::string_view word, ByteView input, Model& model) {
  model.edge(0);
  for (std::uint32_t index = 0; index < word.size(); ++index) {
    if (index >= input.size() || text_of(input)[index] != word[index]) return false;
    model.edge(index + 1);
  }
  return true;
}

}  // namespace braid::test
