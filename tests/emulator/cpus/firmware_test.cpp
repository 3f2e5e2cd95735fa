// --sysroot, on an image made of Debian's BusyBox, glibc and musl for soft-float ARM.
#include <doctest/doctest.h>

#include "cpus.hpp"
#include "support/harness.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// Its links are absolute, as in a real one.
struct Firmware {
  Firmware() {
    for (const std::string name : {"ld-linux.so.3", "libc.so.6", "libresolv.so.2"}) {
      install("/usr/arm-linux-gnueabi/lib/" + name, "lib/real-" + name);
      link("lib/" + name, "/lib/real-" + name);
    }
    install(target("firmware/lib/ld-musl-arm.so.1"), "lib/libc.so");
    link("lib/ld-musl-arm.so.1", "/lib/libc.so");
    install(target("firmware/bin/busybox"), "bin/busybox");
    for (const std::string name : {"sh", "cat", "gunzip"}) link("bin/" + name, "/bin/busybox");
    install(outside.write("script", "#!/bin/sh\n[ $0 = /bin/script ] && exit 32\n"), "bin/script");
    install(outside.write("foreign", "#!/usr/bin/env true\n"), "bin/foreign");
    root.write("config/model", "R7");
    root.write("dev/null", "");
    fs::create_directory(root / "etc");
    link("etc/model", "/config/model");
    link("etc/loop", "/etc/loop");
  }

  void install(const std::string& file, const std::string& name) const {
    fs::permissions(root.write(name, contents_of(file)), fs::perms::owner_all);
  }
  void link(const std::string& name, const std::string& to) const {
    fs::create_symlink(to, root / name);
  }

  [[nodiscard]] Words inside(const Words& command) const {
    return Words{"--sysroot", root.path(), "--timeout", "20000", "--"} + command;
  }

  // What `braid run` says as it refuses to start.
  [[nodiscard]] std::string refusal(const Words& words) const {
    const Finished run =
        run_command(Words{program("braid"), "run", "-i", outside.write("input", "x")} + words);
    CHECK(run.status == 2);
    return run.err;
  }

  TempDir root;
  TempDir outside;
};

TEST_CASE_FIXTURE(Firmware, "paths, links and execve resolve inside the root") {
  for (const std::string library : {"armel", "musl"}) {
    install(target(library, "appliance"), "bin/appliance");
    Harness harness(inside({"/bin/appliance", "@@", outside.write("named", "mine")}));
    const std::pair<std::string, int> statuses[] = {
        {"look", 0},   {"change", 0},  {"change", 0},  {"look", 0},         {"named", 0},
        {"socket", 0}, {"system", 31}, {"script", 32}, {"foreign", ENOENT}, {"host", ENOENT}};
    for (const auto& row : statuses) {
      INFO(library, " ", row.first);
      CHECK(harness.ending(row.first) == "exit " + std::to_string(row.second));
    }
    CHECK(files_in(root / "config").size() == 1);
    CHECK(fs::read_symlink(root / "etc/model") == "/config/model");
  }
}

TEST_CASE_FIXTURE(Firmware, "soft-float programs are fuzzed, with glibc and with musl") {
  for (const std::string library : {"armel", "musl"}) {
    CAPTURE(library);
    CHECK(finds_crash("eclipser", inside({target(library, "magic32"), "@@"})));
    CHECK(finds_crash("fuzzolic", inside({target(library, "str_strcmp"), "@@"})));
    install(target(library, "system_calls"), "bin/system_calls");
    Harness harness(inside({"/bin/system_calls", "@@"}));
    for (const std::string input : {"v1234567", "k1234567"})
      CHECK(harness.ending(input) == "exit 0");
    CHECK(harness.executor.restored_share() == 1);
  }
}

TEST_CASE_FIXTURE(Firmware, "BusyBox is fuzzed through a link, by any name that leads to it") {
  const std::string empty_archive("\x1f\x8b\x08\0\0\0\0\0\0\x03\x03\0\0\0\0\0\0\0\0\0", 20);
  fs::create_directory_symlink(root.path(), outside / "image");
  for (const std::string& name :
       Words{"gunzip", "/bin/gunzip", root / "bin/gunzip", outside / "image/bin/gunzip"}) {
    CAPTURE(name);
    Harness harness(inside({name, "-t", "@@"}));
    CHECK(harness.ending(empty_archive) == "exit 0");
    CHECK(harness.ending("plain text") == "exit 1");
  }
  const Finished campaign =
      run_command(Words{program("braid"), "fuzz", "-i", outside.write("seed", empty_archive), "-o",
                        outside / "out", "--seed", "1", "--execs", "2000"} +
                  inside({"/bin/gunzip", "-t", "@@"}));
  REQUIRE_MESSAGE(campaign.status == 0, campaign.err);
  CHECK(files_in(outside / "out/default/queue").size() > 10);
}

TEST_CASE_FIXTURE(Firmware, "a missing library is named, with the folders searched and the flag") {
  fs::remove(root / "lib/libresolv.so.2");
  fs::create_directories(root / "usr/lib");
  const std::string message = refusal(inside({"/bin/cat", "@@"}));
  for (const std::string& part :
       Words{"libresolv.so.2", root / "lib", root / "usr/lib", "--sysroot"}) {
    CHECK_MESSAGE(contains(message, part), message);
  }
}

TEST_CASE_FIXTURE(Firmware, "a failed start shows the loader's own words") {
  root.write("lib/real-libresolv.so.2", "not a library");
  CHECK(contains(refusal(inside({"/bin/cat", "@@"})), "libresolv.so.2: file too short"));
  fs::remove(root / "lib/real-ld-linux.so.3");
  CHECK(contains(refusal(inside({"/bin/cat", "@@"})), "needs the loader '/lib/ld-linux.so.3'"));
  CHECK(contains(refusal({"--", target("musl", "magic32"), "@@"}), "--sysroot"));
}

TEST_CASE("a folder of libraries is looked in first, and hides nothing of the host") {
  Harness harness({"--sysroot", "/usr/arm-linux-gnueabihf", "--timeout", "20000", "--",
                   target("arm", "endings"), "@@"});
  CHECK(harness.ending("system") == "exit 23");
}

}  // namespace
}  // namespace braid::test
