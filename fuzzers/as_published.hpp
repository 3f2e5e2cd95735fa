// Gives --as-published to a fuzzer that improves on a paper:
//
//   run(argc, argv, Fuzzer{...}, with_as_published(dialect, {"trim", "my-shortcut"}))
//
// The flag switches those parts off, as --disable does, and a resumed campaign remembers it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <braid/framework/dialect.hpp>

namespace braid {

[[nodiscard]] inline Dialect with_as_published(Dialect dialect,
                                               std::vector<std::string> additions) {
  dialect.declare = [declare_rest = std::move(dialect.declare), additions = std::move(additions)](
                        Declarations& declarations, Settings& settings) {
    declarations.begin_part("Campaign");
    const Flag flag{.names = "--as-published",
                    .value = "",
                    .help = "Switch off what Braid adds to the paper",
                    .is_stored = true};
    declarations.option(flag, [&declarations, additions](const std::string&) {
      for (const std::string& part : additions) declarations.disable(part);
    });
    declarations.begin_part("Compatibility");
    if (declare_rest) declare_rest(declarations, settings);
  };
  return dialect;
}

}  // namespace braid
