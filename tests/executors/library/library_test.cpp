// Shared libraries as targets, through the `braid` command.
#include <set>

#include "tools/seeds/seeded.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

std::string sample_for(const std::string& variant) {
  return target("libraries/" + variant + "/libsample.so.1");
}

struct Libraries : Seeded {
  // The flags for each CPU and C library. The last is a root, whose library has no sections.
  [[nodiscard]] std::vector<Words> variants() const {
    fs::create_directories(dir / "root/etc");
    dir.write("root/lib/ld-musl-arm.so.1", contents_of(target("firmware/lib/ld-musl-arm.so.1")));
    std::string stripped = contents_of(sample_for("musl"));
    stripped.replace(32, 4, 4, '\0').replace(46, 6, 6, '\0');
    dir.write("root/usr/lib/libsample.so.1.2", stripped);
    fs::create_symlink("/usr/lib/libsample.so.1.2", dir / "root/lib/libsample.so.1");
    std::vector<Words> all;
    for (const char* each : {"x86_64", "i386", "armhf", "armel", "aarch64", "mips", "mipsel"}) {
      all.push_back({"--", sample_for(each)});
    }
    all.push_back({"--sysroot", "root", "--", "libsample.so.1"});
    return all;
  }

  [[nodiscard]] Words calling(const std::string& calls) const {
    return {"--call", calls, "--", sample};
  }

  [[nodiscard]] std::string output_of(const Words& words) const {
    return braid(Words{"run", "--show-output", "-i", "seeds"} + words).out;
  }

  [[nodiscard]] nlohmann::json groups() const {
    return json_of({"triage", "out", "--json"})["groups"];
  }

  // Compiles and runs a group's C program as its first line says, and gives the shell's status.
  [[nodiscard]] int status_of_c_program(const nlohmann::json& group,
                                        const std::string& arguments = "") const {
    const std::string source = group["c_program"];
    const TempDir elsewhere;
    elsewhere.write("repeat.c", source);
    const std::string line = source.substr(3, source.find('\n') - 3);
    const Finished run =
        run_command({"sh", "-c", line + arguments + "; exit $?"}, elsewhere.path());
    CHECK_MESSAGE(!contains(run.err, "repeat.c"), run.err);
    return run.status;
  }

  void expect_refusal(const Words& words, const Words& parts) const {
    const Finished finished = attempt(fuzz_words("1") + words);
    CHECK(finished.status == 2);
    for (const std::string& part : parts) CHECK_MESSAGE(contains(finished.err, part), finished.err);
  }

  std::string sample = sample_for("x86_64");
};

constexpr int status_of_segv = 139;

TEST_CASE_FIXTURE(Libraries, "every kind of value reaches a library on every CPU") {
  dir.write("seeds/0", "");
  dir.write("seeds/1", "Only");
  const std::string calls = R"(
      printf("once\n"); fflush(0);
      age = sample_age(); aligned = sample_is_aligned();
      printf("%ld %ld %x %d %d %d %d %d %d %d %d %d %s %.*s\n",
             -1, size, 0xfedcba98, 4, 5, 6, 7, 8, 9, 10, age, aligned, string, size, data);
      handle = sample_open(data, size); sample_use(handle); uses = sample_use(handle);
      if (!handle) puts("none");
      file = fopen(path, "rb"); fread(&block, 1, 2, file); count = 41; sample_use(&count);
      printf("%d [%s] %d\n", uses, &block, count); fflush(0))";
  for (const Words& library : variants()) {
    const std::string out = output_of(Words{"--call", calls} + library);
    INFO(library[1], ": ", out);
    CHECK(out.starts_with("once\n-1 0 fedcba98 4 5 6 7 8 9 10 2 1  \nnone\n0 [] 42\n"));
    CHECK(contains(out, "-1 4 fedcba98 4 5 6 7 8 9 10 2 1 Only Only\n2 [On] 42\n"));
    CHECK(out.rfind("once") == 0);
  }
}

TEST_CASE_FIXTURE(Libraries, "a library is fuzzed without seeds on every CPU") {
  for (const Words& library : variants()) {
    INFO(library[1]);
    fs::remove_all(dir / "out");
    braid(Words{"fuzz", "--no-affinity", "--seed", "1", "-o", "out", "--execs", "20000",
                "--until-crash", "--call", "sample_parse(data, size)"} +
          library);
    CHECK(saved("crashes").starts_with("BUG!"));
    const nlohmann::json group = groups().at(0);
    CHECK(group["module"].get<std::string>().starts_with("libsample.so.1"));
    CHECK(group["stacks"][0]["frames"].back()["module"] == "braid-calls");
  }
}

TEST_CASE_FIXTURE(Libraries, "the tracer solves for a library's buffer") {
  dir.write("seeds/0", "abcd");
  fuzz(Words{"--until-crash"} + calling("sample_solve(string, size)"), "50000");
  CHECK(files_in(dir / "out/default/crashes").size() == 1);
}

TEST_CASE_FIXTURE(Libraries, "one byte beyond the input is a heap error on every CPU") {
  dir.write("seeds/0", "fine!");
  dir.write("seeds/1", ">bad!");
  for (const Words& library : variants()) {
    const nlohmann::json inputs = json_of(Words{"run", "--json", "-i", "seeds", "--check-heap",
                                                "--call", "sample_misuse_heap(data, size)"} +
                                          library)["inputs"];
    INFO(library[1]);
    CHECK(inputs.at(0)["outcome"] == "exit");
    CHECK(inputs.at(1)["outcome"] == "crash");
  }
}

TEST_CASE_FIXTURE(Libraries, "triage's C program repeats a crash, and leaves its input") {
  seed("e");
  dir.write("seeds/bug", "BUG!");
  fuzz(calling(R"(int = sample_open("O?\"\\", 1); sample_use(int); sample_use(&file);
                  if (file) sample_read_file(path))"));
  const nlohmann::json group = groups().at(0);
  CHECK(group["repeats_natively"] == true);
  CHECK(status_of_c_program(group) == status_of_segv);
  CHECK(status_of_c_program(group, " " + dir / "seeds/0") == 0);
  CHECK(saved("crashes") == "BUG!");
  CHECK(contains(run_command({"sh", "-c", group["command"]}, "/").out, "crash SIGSEGV"));
  CHECK(contains(braid({"triage", "out"}).out, "if (*file_) CALL(sample_read_file)((long)path);"));
}

TEST_CASE_FIXTURE(Libraries, "triage's C program repeats what only the heap checker saw") {
  seed("e<>F");
  fuzz(Words{"--check-heap"} + calling("sample_misuse_heap(data, size)"));
  const nlohmann::json found = groups();
  CHECK(found.size() == 3);
  for (const nlohmann::json& group : found) {
    INFO(group["kind"]);
    CHECK(status_of_c_program(group) == status_of_segv);
    CHECK(status_of_c_program(group, " " + dir / "seeds/0") == 0);
  }
}

TEST_CASE_FIXTURE(Libraries, "a library that was built with a sanitizer reports its errors") {
  seed("e>");
  sample = sample_for("asan");
  fuzz(calling("sample_misuse_heap(data, size)"));
  CHECK(saved("crashes") == ">");
  CHECK(status_of_c_program(groups().at(0)) == 1);
}

TEST_CASE_FIXTURE(Libraries, "a crash's group does not depend on the calls") {
  seed("eC");
  dir.write("seeds/bug", "BUG!");
  const auto ids_with = [&](const std::string& calls) {
    fs::remove_all(dir / "out");
    fuzz(calling(calls));
    std::set<std::string> ids;
    for (const nlohmann::json& group : groups()) ids.insert(group["id"].get<std::string>());
    return ids;
  };
  const std::set<std::string> ids = ids_with("sample_parse(data, size); sample_copy(string)");
  CHECK(ids.size() == 2);
  CHECK(ids == ids_with("sample_age(); sample_copy(string); sample_parse(string, size)"));
}

TEST_CASE_FIXTURE(Libraries, "a function that jumps into the C library is blamed, on every CPU") {
  seed("eC");
  dir.write("seeds/long", "C, and then enough to take another way through strcpy");
  for (const Words& library : variants()) {
    fs::remove_all(dir / "out");
    fuzz(Words{"--call", "sample_copy(string)"} + library);
    const std::string listing = braid({"triage", "out"}).out;
    INFO(library[1], ": ", listing);
    CHECK(listing.starts_with("1. SIGSEGV, write: libsample.so.1"));
    CHECK(contains(listing, "2 crashing inputs in 1 group"));
  }
}

TEST_CASE_FIXTURE(Libraries, "the commands work on a library's campaign") {
  seed("e");
  dir.write("seeds/long", "longer");
  dir.write("seeds/bug", "BUG! and more");
  dir.write("libs/libsample.so.1", contents_of(sample));
  const Words words = {"--env", "LD_LIBRARY_PATH=libs", "--call", "sample_parse(data, size)",
                       "--",    "libsample.so.1"};
  fuzz(Words{"-j", "2"} + words, "200");
  CHECK(!contains(fuzz({}, "200").err, "has changed"));
  CHECK(contains(run_command({program("braid"), "run", "-i", dir / "out"}, "/").out, "SIGSEGV"));
  braid(Words{"tmin", "-i", "seeds/bug", "-o", "small"} + words);
  CHECK(contents_of(dir / "small") == "BUG!");
  braid({"cmin", "-i", "out/default/queue", "-o", "few"});
  CHECK(files_in(dir / "few").size() == 2);
  braid({"report", "out", "-o", "report.html"});
  CHECK(contains(contents_of(dir / "report.html"), "CALL(sample_parse)"));

  const nlohmann::json check =
      json_of(Words{"check", "--json", "--time", "0", "-i", "few"} + words);
  for (const nlohmann::json& module : check["modules"]) {
    CHECK((module["edges"] > 0) == (module["name"] == "libsample.so.1"));
  }
}

TEST_CASE_FIXTURE(Libraries, "a system library is found by name, and covered even if it is libc") {
  dir.write("seeds/0", "<a>1</a>");
  for (const Words& row :
       {Words{"libxml2.so.2", "doc = xmlReadMemory(data, size, 0, 0, 0); xmlFreeDoc(doc)"},
        {"libxml2.so.2", "crc32(0, data, size)"},
        {"libc.so.6", "regcomp(&pattern, string, 1)"}}) {
    const nlohmann::json run =
        json_of({"run", "--json", "-i", "seeds", "--call", row[1], "--", row[0]});
    CHECK(run["inputs"][0]["outcome"] == "exit");
    CHECK(run["inputs"][0]["edges"] > 3);
  }
}

TEST_CASE_FIXTURE(Libraries, "a library that cannot be called is refused, with the fix") {
  seed("e");
  expect_refusal(calling("sample_prase(data, size)"), {"does not export", "are sample_parse,"});
  expect_refusal(calling("sample_variable(data)"), {"but a variable"});
  expect_refusal(calling("sample_parse(data, size"), {"size<HERE>"});
  expect_refusal(calling("sample_age()"), {"never uses the input"});
  expect_refusal(calling("sample_use(0); sample_copy(string)"), {"SIGSEGV", "arguments in --call"});
  expect_refusal(calling("sample_copy(string)") + Words{"@@"}, {"takes no arguments", "path"});
  expect_refusal({"--", sample}, {"is a library", "--call 'sample_parse(data, size)'"});
  expect_refusal({"--", "libxml2.so.2"}, {"is a library", "xmlReadMemory"});
  for (const auto& [name, reason] : std::vector<std::pair<std::string, std::string>>{
           {"libxml2.so.3", "libxml2.so.2"},
           {"/bin/true", "is a program"},
           {dir.write("text.so", "INPUT(libc.so.6)"), "not an ELF file"},
           {dir.write("cut.so", contents_of(sample).substr(0, 5000)), "truncated"},
           {sample_for("musl"), "ld-musl-arm.so.1"}}) {
    expect_refusal({"--call", "sample_parse(data, size)", "--", name}, {reason});
  }
  fuzz(calling("sample_parse(data, size)"));
}

}  // namespace
}  // namespace braid::test
