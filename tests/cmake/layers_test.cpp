// The build's check of which folder may include which (cmake/Layers.cmake), on small trees.
#include <doctest/doctest.h>

#include "support/command.hpp"

namespace braid::test {
namespace {

// Checks a tree that has only this file, which includes only this header.
Finished check_tree(const std::string& file, const std::string& header) {
  const TempDir tree;
  tree.write(file, "#include <vector>\n\n#include " + header + "\n");
  return run_command({"cmake", "-P", BRAID_SOURCE_DIR "/cmake/Layers.cmake"}, tree.path());
}

void expect_refusal(const std::string& file, const std::string& header, std::string_view reason) {
  Finished finished = check_tree(file, header);
  INFO(file, " includes ", header, ": ", finished.err);
  CHECK(finished.status != 0);
  CHECK(contains(finished.err, file));

  // CMake wraps and indents a message.
  const auto squeezed = [](std::string text) {
    std::erase_if(text, [](char each) { return each == ' ' || each == '\n'; });
    return text;
  };
  CHECK(contains(squeezed(finished.err), squeezed(std::string(reason))));
}

TEST_CASE("a folder may include its own headers, and those of the layers beneath it") {
  CHECK(check_tree("stages/havoc.cpp", "<braid/stages/detail/a.hpp>").status == 0);
  CHECK(check_tree("stages/havoc.cpp", "<braid/observers/edges.hpp>").status == 0);
  CHECK(check_tree("stages/havoc.cpp", "<braid/base/bytes.hpp>").status == 0);
  CHECK(check_tree("executors/a/b.hpp", "<braid/emulator/protocol/protocol.hpp>").status == 0);
}

TEST_CASE("an include of a higher or a neighbouring layer is refused") {
  expect_refusal("base/text.cpp", "<braid/framework/fuzzer.hpp>", "base/ may include only");
  expect_refusal("stages/a/b.hpp", "<braid/executors/a.hpp>", "stages/ may include only");
  expect_refusal("emulator/a.c", "\"braid/framework/a.h\"", "emulator/ may include only");
  expect_refusal("base/text.cpp", "\"../framework/fuzzer.hpp\"", "base/ may include only");
}

TEST_CASE("a folder that may include a part of another may not include the rest") {
  expect_refusal("executors/a.cpp", "<braid/emulator/runtime.hpp>", "executors/ may include only");
  expect_refusal("observers/a.cpp", "<braid/solvers/z3/a.hpp>", "observers/ may include only");
}

TEST_CASE("another folder's detail/ is refused, even in a layer beneath") {
  expect_refusal("stages/havoc.cpp", "<braid/framework/detail/a.hpp>", "private to its folder");
  expect_refusal("tools/a.cpp", "<braid/executors/qemu/detail/a.hpp>", "private to its folder");
}

}  // namespace
}  // namespace braid::test
