// A router's image, from the first campaign to the smallest crash. One image is big-endian, with
// glibc. The other is as OpenWrt makes them: little-endian, with musl, MIPS16 and no sections.
#include <braid/base/messages.hpp>

#include "tools/seeds/seeded.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

std::string without_sections(std::string elf) {
  return elf.replace(32, 4, 4, '\0').replace(46, 6, 6, '\0');
}

struct Router : Seeded {
  Router() {
    dir.write("root/etc/config/daemon", "port 80 login letmein");
    dir.write("root/etc/hostname", "router");
  }

  void install(const std::string& path, const std::string& contents) const {
    fs::permissions(dir.write("root" + path, contents), fs::perms::owner_all);
  }

  void install_glibc(const std::string& cpu) const {
    for (const std::string name : {"/lib/ld.so.1", "/lib/libc.so.6", "/lib/libresolv.so.2"}) {
      install(name, contents_of(std::string("/usr/").append(cpu).append("-linux-gnu") + name));
    }
  }

  void install_musl(const std::string& loader) const {
    install("/lib/libc.so", contents_of(target("routers/packages/lib/mipsel-linux-musl/libc.so")));
    fs::create_symlink("/lib/libc.so", dir / ("root/lib/" + loader));
  }

  void check_daemon() const {
    const Words daemon = {"--sysroot", "root", "--timeout", "20000", "--", "/sbin/daemon"};
    const std::string request(64, 'a');
    dir.write("seeds/0",
              text_of(messages::join(std::vector{view_of("letmein"), view_of(request)})));
    fuzz(Words{"--until-crash"} + daemon, "50000");
    CHECK(contents_of(dir / "root/etc/hostname") == "router");

    const nlohmann::json group = json_of({"triage", "out", "--json"})["groups"].at(0);
    CHECK(group["module"] == "daemon");
    CHECK(group["kind"] == "execute");

    braid(Words{"tmin", "-i", files_in(dir / "out/default/crashes").at(0), "-o", "small"} + daemon);
    const std::string small = contents_of(dir / "small");
    CHECK(contains(small, "letmein"));
    CHECK(contains(small, "RTR1\x0e\x17"));
    CHECK(small.size() < request.size());
  }

  [[nodiscard]] Finished call(const std::string& input, const std::string& then = "") const {
    return attempt({"run", "-i", dir.write("input", input), "--show-output", "--sysroot", "root",
                    "--call", "reply = answer(data, size);" + then, "--", "libdaemon.so"});
  }
};

TEST_CASE_FIXTURE(Router, "a big-endian daemon is fuzzed to a crash, triaged and minimised") {
  install_glibc("mips");
  install("/sbin/daemon", contents_of(target("routers/glibc")));
  check_daemon();
}

TEST_CASE_FIXTURE(Router, "so is a little-endian one in MIPS16, with musl and no sections") {
  install_musl("ld-musl-mipsel.so.1");
  install("/sbin/daemon", without_sections(contents_of(target("routers/musl"))));
  const Finished rootless =
      attempt({"run", "-i", dir.write("input", "x"), "--", "root/sbin/daemon"});
  CHECK_MESSAGE(contains(rootless.err, "add --sysroot " + dir / "root"), rootless.err);
  check_daemon();
}

TEST_CASE_FIXTURE(Router, "BusyBox's shell runs a pipeline of the router's programs") {
  install_glibc("mipsel");
  install("/bin/busybox", contents_of(target("routers/packages/bin/busybox")));
  for (const std::string name : {"sh", "cat", "tr"}) {
    fs::create_symlink("/bin/busybox", dir / ("root/bin/" + name));
  }
  const Finished run =
      braid({"run", "-i", dir.write("input", "up"), "--show-output", "--sysroot", "root",
             "--timeout", "20000", "--", "/bin/sh", "-c", "cat /etc/hostname - | tr a-z A-Z"});
  CHECK_MESSAGE(run.out.starts_with("ROUTERUP"), run.out);
}

TEST_CASE_FIXTURE(Router, "a library is called with the loader that the root has") {
  install("/usr/lib/libdaemon.so", without_sections(contents_of(target("routers/libdaemon.so"))));
  install_musl("ld-musl-mipsel-sf.so.1");
  CHECK(call("RTR1\x0e\x17", "printf(reply)").out.starts_with("renamed\n"));
  CHECK(contains(call(std::string("RTR1\x0e\x17\x00\x80", 8)).out, "crash SIGSEGV"));

  install("/usr/lib/libdaemon.so", contents_of(target("routers/for_uclibc.so")));
  CHECK(contains(call("x").err, "needs the loader '/lib/ld-uClibc.so.0'"));
}

TEST_CASE_FIXTURE(Router, "a build's fuzzer has its folder's script make a missing emulator") {
  fs::create_directory(dir / "bin");
  fs::copy(program("braid"), dir / "bin");
  CHECK(contains(contents_of(program("braid-build-emulator")), "--target"));
  // A real build would disturb the other tests.
  const std::string script = "#!/bin/sh\necho Linking; ln -s " + program("$1") + " " + dir / "bin";
  fs::permissions(dir.write("bin/braid-build-emulator", script), fs::perms::owner_all);
  const Words run = {dir / "bin/braid",
                     "run",
                     "--json",
                     "-i",
                     dir.write("input", "x"),
                     "--call",
                     "puts(string)",
                     "--",
                     "/usr/mips-linux-gnu/lib/libc.so.6"};
  const Finished first = run_command(run);
  CHECK_MESSAGE(contains(first.err, "building braid-qemu-mips,"), first.err);
  CHECK(nlohmann::json::parse(first.out)["inputs"].at(0)["outcome"] == "exit");
  CHECK(!contains(run_command(run).err, "building"));
}

}  // namespace
}  // namespace braid::test
