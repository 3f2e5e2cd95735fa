#include "support/targets.hpp"

#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace braid::test {

namespace fs = std::filesystem;

std::string target(std::string_view name) { return fs::path(BRAID_BINARY_DIR) / "targets" / name; }

std::vector<Challenge> challenges() {
  const fs::path folder = fs::path(BRAID_SOURCE_DIR) / "tests/targets/challenges";
  std::vector<Challenge> all;
  std::istringstream manifest(contents_of(folder / "MANIFEST.tsv"));
  for (std::string row; std::getline(manifest, row);) {
    if (row.starts_with('#')) continue;
    fs::path source = row.substr(0, row.find('\t'));
    const std::string name = source.stem();
    const std::string group = source.parent_path();
    const Words command =
        contains(row, "\tstdin\t") ? Words{target(name)} : Words{target(name), "@@"};
    all.push_back(
        {name, group, command, contents_of(folder / source.replace_extension("solution"))});
  }
  return all;
}

Challenge challenge(std::string_view name) {
  for (Challenge& each : challenges()) {
    if (each.name == name) return each;
  }
  throw std::out_of_range("no challenge is called " + std::string(name));
}

std::string native_ending(Words command, std::string_view input) {
  const TempDir dir;
  std::ranges::replace(command, std::string("@@"), dir.write("input", input));
  const int status = run_command(Words{"prlimit", "--core=0"} + command, dir.path()).status;
  return (status < 0 ? "crash " : "exit ") + std::to_string(std::abs(status));
}

std::vector<Benchmark> benchmarks() {
  std::vector<Benchmark> all;
  for (const Words& command :
       {Words{"readelf", "-a", "@@"}, Words{"djpeg", "@@"}, Words{"bsdtar", "-tf", "@@"},
        Words{"tcpdump", "-nn", "-vv", "-e", "-r", "@@"}}) {
    all.push_back({command[0], command, fs::path(BRAID_SOURCE_DIR) / "bench/seeds" / command[0]});
  }
  return all;
}

OrdinaryUser::OrdinaryUser() { bring(fs::path(BRAID_BINARY_DIR) / "bin"); }

std::string OrdinaryUser::bring(const std::string& path) const {
  const fs::path copy = home_.path() / fs::path(path).filename();
  fs::copy(path, copy, fs::copy_options::recursive);
  const auto share = [](const fs::path& file) {
    fs::permissions(file, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  };
  share(copy);
  if (fs::is_directory(copy)) {
    for (const auto& entry : fs::recursive_directory_iterator(copy)) share(entry);
  }
  return copy;
}

Finished OrdinaryUser::run(Words words) const {
  words[0] = home_.path() / "bin" / words[0];
  if (geteuid() == 0)
    words = Words{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"} + words;
  // A private TMPDIR keeps the input's path the same, whichever other tests are running.
  return run_command(Words{"env", "TMPDIR=" + home_.path().native()} + words, home_.path());
}

}  // namespace braid::test
