#include <braid/framework/store/finding_store.hpp>

#include <algorithm>
#include <ctime>
#include <system_error>

#include <fmt/core.h>

#include <braid/base/process/child_process.hpp>
#include <braid/base/text.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

constexpr int flaky_files_per_group = 3;

std::string cause_field(const Finding& finding) {
  return finding.is_deadlock ? "cause:deadlock," : "";
}

std::string kind_fields(const Finding& finding) {
  std::string fields = fmt::format("sig:{:02},", finding.signal);
  if (finding.kind != FindingKind::signal) fields += fmt::format("kind:{},", name_of(finding.kind));
  if (!finding.oracle.empty()) fields += fmt::format("by:{},", finding.oracle);
  if (finding.is_silent) fields += "check:heap,";
  if (finding.passed_heap_errors > 0)
    fields += fmt::format("passed:{},", finding.passed_heap_errors);
  return fields + cause_field(finding) + (finding.in_child ? "in:child," : "");
}

// An input is saved once for each of its heap errors.
std::uint64_t key_of(ByteView input, std::uint8_t passed_heap_errors) {
  return content_hash(input) + passed_heap_errors;
}

// As afl-fuzz -I does, but the shell gets the file's name as an argument and not as code.
void run_crash_command(const std::string& command, const fs::path& file) {
  if (const auto shell = ChildProcess::shell({command + " \"$1\"", {file}})) shell->wait();
}

}  // namespace

Folder folder_for(const Finding& finding) {
  if (finding.kind == FindingKind::hang) return Folder::hangs;
  return finding.kind == FindingKind::out_of_memory ? Folder::oom : Folder::crashes;
}

std::vector<fs::path> numbered_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const fs::directory_entry& each : fs::directory_iterator(folder, unreadable)) {
    if (EntryName::parse(each.path().filename().native())) files.push_back(each);
  }
  std::ranges::sort(files);
  return files;
}

FindingStore::FindingStore(OutputDirectory& output, const Session& session, Totals& totals)
    : output_(output),
      session_(session),
      totals_(totals),
      in_flight_(output.root() / name_of(Folder::spool) / InFlight::file_name) {
  for (const Folder folder : {Folder::crashes, Folder::hangs, Folder::oom, Folder::flaky}) {
    for (const auto& [number, file] : output_.files(folder)) {
      const WithHeapCheck check =
          heap_check_for(file.filename().native()).value_or(WithHeapCheck{});
      if (const auto input = read(file))
        saved_.emplace(folder, key_of(*input, check.passed_errors));
    }
  }
}

Candidate FindingStore::spool(const Finding& finding, std::string label, ByteView input) {
  std::string kind = kind_fields(finding);
  const std::uint32_t number = output_.add(Folder::spool, kind + label, input);
  return {number, std::move(label), Bytes(input.begin(), input.end()), std::move(kind)};
}

std::optional<Candidate> FindingStore::spooled(std::uint32_t number) const {
  const fs::path& file = output_.files(Folder::spool).at(number);
  std::optional<Bytes> input = read(file);
  if (!input) return std::nullopt;
  Candidate candidate{number, {}, std::move(*input), {}};
  for (const std::string& field : split(file.filename().native(), ",")) {
    const auto is = [&](const char* key) {
      return candidate.label.empty() && field.starts_with(key);
    };
    if (is("sig:") || is("kind:") || is("by:") || is("check:") || is("passed:") || is("cause:") ||
        is("in:")) {
      candidate.kind += field + ',';
    } else if (!is("id:")) {
      candidate.label += (candidate.label.empty() ? "" : ",") + field;
    }
  }
  return candidate;
}

std::vector<std::uint32_t> FindingStore::waiting() const {
  std::vector<std::uint32_t> numbers;
  for (const auto& [number, file] : output_.files(Folder::spool)) numbers.push_back(number);
  return numbers;
}

void FindingStore::take_over_spool_of(const fs::path& instance) {
  const fs::path spool = instance / name_of(Folder::spool);
  for (const fs::path& file : numbered_files_in(spool)) {
    const std::string name = file.filename();
    output_.add(Folder::spool, name.substr(name.find(',') + 1),
                read_file(file, Target::largest_max_len));
    fs::remove(file);
  }
  if (!fs::exists(spool / InFlight::file_name)) return;
  InFlight theirs(spool / InFlight::file_name);
  for (const Bytes& input : theirs.inputs()) in_flight_.add(input);
  theirs.clear();
}

std::optional<fs::path> FindingStore::save(const Candidate& candidate, const Finding& confirmed) {
  const Folder folder = folder_for(confirmed);
  std::optional<fs::path> file;
  if (saved_.emplace(folder, key_of(candidate.input, confirmed.passed_heap_errors)).second) {
    // The other folders hold one kind each.
    const std::string kind =
        folder == Folder::crashes ? kind_fields(confirmed) : cause_field(confirmed);
    file = output_.files(folder).at(output_.add(folder, kind + candidate.label, candidate.input));
  }
  discard(candidate);
  if (file) announce(confirmed, *file);
  return file;
}

void FindingStore::announce(const Finding& finding, const fs::path& file) {
  const std::string path = printable(file.native());
  if (finding.kind == FindingKind::hang) {
    totals_.last_hang = std::time(nullptr);
  } else if (finding.kind == FindingKind::out_of_memory) {
    session_.notice("out of memory: " + path);
  } else {
    totals_.last_crash = std::time(nullptr);
    totals_.execs_at_last_crash = totals_.execs;
    if (finding.group != 0) groups_.insert(finding.group);
    session_.notice(fmt::format("crash ({}): {}", finding.text(), path));
    const std::string& command = session_.settings.crash_command;
    if (!command.empty()) run_crash_command(command, file);
  }
}

void FindingStore::save_as_flaky(const Candidate& candidate, const Finding& seen,
                                 Coverage coverage) {
  if (is_often_flaky(seen) && flaky_edges_.contains_all(coverage)) return discard(candidate);
  ++flaky_[seen];
  flaky_edges_.insert(coverage);
  save_as_flaky(candidate);
}

void FindingStore::save_as_flaky(const Candidate& candidate) {
  if (saved_.emplace(Folder::flaky, content_hash(candidate.input)).second) {
    output_.add(Folder::flaky, candidate.kind + candidate.label, candidate.input);
  }
  discard(candidate);
}

void FindingStore::discard(const Candidate& candidate) {
  output_.remove(Folder::spool, candidate.number);
}

bool FindingStore::has(const Finding& finding, ByteView input) const {
  return saved_.contains({folder_for(finding), key_of(input, finding.passed_heap_errors)});
}

bool FindingStore::is_often_flaky(const Finding& finding) const {
  const auto count = flaky_.find(finding);
  return count != flaky_.end() && count->second >= flaky_files_per_group;
}

void FindingStore::count_as_open(const Finding& finding) {
  if (open_++ == 0) first_open_ = finding;
}

void FindingStore::count_waiting() {
  const std::size_t count = output_.files(Folder::spool).size();
  if (count == 0) return;
  session_.notice(
      fmt::format("warning: {} left in {}; a resumption judges those that fit --max-len",
                  counted(count, "possible finding"),
                  quoted((output_.root() / name_of(Folder::spool)).native())));
  open_ += count;
}

std::optional<Bytes> FindingStore::read(const fs::path& file) const try {
  return read_file(file, session_.settings.target.max_len);
} catch (const std::system_error&) {
  return std::nullopt;
}

void FindingStore::report(Status& status) const {
  status.crashes = output_.files(Folder::crashes).size();
  status.hangs = output_.files(Folder::hangs).size();
  status.out_of_memory = output_.files(Folder::oom).size();
  status.flaky = output_.files(Folder::flaky).size();
  status.open_findings = open_;
  status.first_finding = first_open_;
  // `Report` has not seen a crash that came only in the confirming run.
  if (auto& groups = status.crash_groups) {
    std::set<std::uint64_t> all(groups->begin(), groups->end());
    all.insert(groups_.begin(), groups_.end());
    groups->assign(all.begin(), all.end());
  }
}

}  // namespace braid::framework
