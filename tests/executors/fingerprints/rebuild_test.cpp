// A known bug stays known in the next build of its program, and a new one is not taken for it.
#include <algorithm>
#include <set>

#include <doctest/doctest.h>

#include <braid/binary/module_file.hpp>
#include <braid/executors/qemu/examiner.hpp>

#include "replay/tool_session.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

// Each letter is an input that has to fail.
std::map<char, Identity> identities_in(const std::string& build, std::string_view letters) {
  Target running;
  running.command = {target("rebuilt/" + build)};
  running.timeout_ms = letters.find('h') != std::string_view::npos ? 100 : 20'000;
  const ToolSession tool(running);
  Examiner examiner(tool.session());
  std::map<char, Identity> identities;
  for (const char& letter : letters) {
    const ByteView input = view_of({&letter, 1});
    const Examination run = examiner.examine(input);
    REQUIRE_MESSAGE(run.crash, build, " survives ", std::string(1, letter));
    identities[letter] = examiner.identity_of(input, run);
  }
  return identities;
}

// "a=a b=b" if each of those bugs of the later build is known as itself, and no other is known.
std::string matches(const std::string& earlier, std::string_view old_letters,
                    const std::string& later, std::string_view new_letters) {
  const std::map<char, Identity> known = identities_in(earlier, old_letters);
  std::string pairs;
  for (const auto& [letter, identity] : identities_in(later, new_letters)) {
    for (const auto& [old_letter, old] : known) {
      if (std::ranges::find_first_of(identity.sought, old.listed) == identity.sought.end())
        continue;
      pairs += std::string(pairs.empty() ? "" : " ") + letter + '=' + old_letter;
    }
  }
  return pairs;
}

TEST_CASE("old bugs are known among new code, and their look-alikes are not") {
  for (const std::string build : {"x86_64/@.stripped", "x86_64/@.named", "afl/@", "x86_64/@.static",
                                  "x86_64/@.unoptimised", "i386/@.stripped", "thumb/@.stripped",
                                  "aarch64/@.stripped", "mips/@.stripped", "mips16/@.stripped"}) {
    INFO(build);
    const auto release = [&](const char* name) {
      return std::string(build).replace(build.find('@'), 1, name);
    };
    CHECK(matches(release("before"), "afprs", release("after"), "afprsAFPRS") ==
          "a=a f=f p=p r=r s=s");
  }
}

TEST_CASE("a bug that has taken the place of a fixed one is new") {
  CHECK(matches("x86_64/before.stripped", "afprs", "x86_64/replaced.stripped", "AfPrs") == "r=r");
  CHECK(matches("x86_64/before.named", "afprs", "x86_64/replaced.named", "AfPrs") == "r=r");
}

TEST_CASE("bugs stay known when a program is stripped, or built with other flags") {
  const std::string all = "a=a f=f p=p r=r s=s";
  CHECK(matches("x86_64/before.named", "afprs", "x86_64/after.stripped", "afprsAFPRS") == all);
  CHECK(matches("x86_64/before.stripped", "afprs", "x86_64/after.named", "afprsAFPRS") == all);
  CHECK(matches("x86_64/before.debug", "afprs", "x86_64/before.optimised", "afprs") == all);
  CHECK(matches("x86_64/before.debug", "afpr", "x86_64/after.named", "afprAFPRS") ==
        "a=a f=f p=p r=r");
}

TEST_CASE("Rust's panics stay known when their lines move and the crate is renamed") {
  CHECK(matches("rust/before", "ip", "rust/after", "ipIP") == "i=i p=p");
}

std::string blamed_function(const std::string& build, std::string_view input) {
  Target running;
  running.command = {target("rebuilt/" + build)};
  running.timeout_ms = 20'000;
  const ToolSession tool(running);
  const Examination run = Examiner(tool.session()).examine(view_of(input));
  REQUIRE(run.crash);
  const binary::ModuleFile file(running.command.front());
  const binary::Function* function =
      file.function_at(offset_of(run.crash.value_or(Crash{}).location));
  return function != nullptr ? function->name : "";
}

TEST_CASE("a crash in a standard library that is compiled in is put down to its caller") {
  CHECK(blamed_function("x86_64/library.new", "i") == "old_index()");
  CHECK(blamed_function("x86_64/library.new", "N") == "new_number()");
  CHECK(blamed_function("x86_64/library.new", "k") == "old_key()");
  CHECK(blamed_function("rust_debug/library.new", "I").find("new_index") != std::string::npos);
  CHECK(blamed_function("rust_debug/library.new", "t").find("old_text") != std::string::npos);
  CHECK(blamed_function("go/library", "p") == "main.pad");
}

TEST_CASE("a new caller of a standard library is a new bug, with or without symbols") {
  CHECK(matches("x86_64/library.old", "ikn", "x86_64/library.new", "iknIKN") == "i=i k=k n=n");
  CHECK(matches("x86_64/library.old.stripped", "ikn", "x86_64/library.new.stripped", "iknIKN") ==
        "i=i k=k n=n");
  CHECK(matches("rust_debug/library.old", "it", "rust_debug/library.new", "itI") == "i=i t=t");
  CHECK(matches("rust/library.old.stripped", "it", "rust/library.new.stripped", "itI") ==
        "i=i t=t");
  CHECK(matches("go/library", "p", "go/library", "pr") == "p=p");
}

TEST_CASE("on stripped i386, a recursion and a smashed stack stay known") {
  CHECK(matches("i386/stack.old", "rs", "i386/stack.new", "rsS") == "r=r s=s");
  CHECK(matches("i386/stack.old.static", "rs", "i386/stack.new.static", "rsS") == "r=r s=s");
}

TEST_CASE("a known loop stays known, and another in its function is new") {
  CHECK(matches("x86_64/before.stripped", "h", "x86_64/after.stripped", "hH") == "h=h");
}

}  // namespace
}  // namespace braid::test
