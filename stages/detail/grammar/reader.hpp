// Reads a grammar in either of two forms of JSON (docs/guides/grammars.md):
//
//   {"<list>": [["<item>"], ["<item>", ", ", "<list>"]], ...}     AFL++'s Grammar-Mutator
//   [["LIST", "{ITEM}"], ["LIST", "{ITEM}, {LIST}"], ...]         Nautilus
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <braid/stages/detail/grammar/grammar.hpp>

namespace braid::grammar {

// Both throw UsageError. `warnings` gets a line for what is allowed but probably a slip.
[[nodiscard]] Grammar parse_grammar(std::string_view json, std::vector<std::string>& warnings);

// `source` is a file, or else the name of a grammar that Braid has.
[[nodiscard]] Grammar load_grammar(const std::string& source, std::vector<std::string>& warnings);

}  // namespace braid::grammar
