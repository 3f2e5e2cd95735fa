// Makes a text from a fragment, with balanced pieces of other fragments and the program's own
// words.
#pragma once

#include <braid/framework/tokens.hpp>
#include <braid/stages/detail/text/fragments.hpp>
#include <braid/stages/detail/text/vocabulary.hpp>

namespace braid::text {

struct Sources {
  const Fragments& fragments;
  const Vocabulary& vocabulary;
  const Tokens& tokens;
  Random& random;
};

[[nodiscard]] std::string recombined(const Fragment& fragment, const Sources& sources);

}  // namespace braid::text
