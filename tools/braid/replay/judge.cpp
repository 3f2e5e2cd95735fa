#include "replay/judge.hpp"

#include <sys/socket.h>

#include <array>
#include <chrono>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/entry_name.hpp>

namespace braid {
namespace {

namespace fs = std::filesystem;

framework::StoredTarget campaign_of(const fs::path& finding) {
  std::error_code absent;
  const fs::path instance = fs::canonical(finding, absent).parent_path().parent_path();
  const auto stored = framework::StoredTarget::in_folder(instance);
  if (!stored || stored->fuzzer.empty()) {
    throw UsageError(
        "only the fuzzer that has saved an oracle's finding can judge it; name the file in its "
        "campaign's crashes/");
  }
  if (access(stored->fuzzer.front().c_str(), X_OK) != 0) {
    throw UsageError(fmt::format(
        "the oracle is in {}, which is gone; put it back, or resume the campaign with the new one",
        quoted(stored->fuzzer.front())));
  }
  return *stored;
}

}  // namespace

std::string oracle_of(const fs::path& finding) {
  return std::string(framework::field_of(finding.filename().native(), "by"));
}

Judge::Judge(const fs::path& finding) : stored_(campaign_of(finding)) {
  fmt::print(stderr, "asking the campaign's own fuzzer, with its own target: {}\n",
             printable(command_for("-")));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start the fuzzer");
  }
  socket_ = UniqueFd(ends[0]);
  const UniqueFd its_end(ends[1]);
  fuzzer_ = ChildProcess::shell(
      {.text = command_for("-"), .input_fd = its_end.get(), .output_fd = its_end.get()});
}

// At the end of its input, the fuzzer cleans up after itself.
Judge::~Judge() {
  socket_ = {};
  if (fuzzer_) fuzzer_->wait_for(std::chrono::seconds(5));
}

std::string Judge::read_line() {
  std::string line;
  for (char next = 0; recv(socket_.get(), &next, 1, 0) == 1; line += next) {
    if (next == '\n') return line;
  }
  throw UsageError(fmt::format("{} has given no verdict; see what it has printed above",
                               quoted(stored_.fuzzer.front())));
}

Judge::Verdict Judge::verdict_on(ByteView input) {
  write_file(scratch_.input(), input);
  const std::string request = scratch_.input().native() + '\n';
  std::ignore = send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL);
  // The fuzzer's own parts may print too.
  const std::string start = printable(scratch_.input().native()) + ": ";
  std::string line = read_line();
  while (line.find(start) == std::string::npos) line = read_line();
  line.erase(0, line.find(start) + start.size());
  constexpr std::string_view objection = "oracle ";
  const std::size_t colon = line.find(": ");
  if (!line.starts_with(objection) || colon == std::string::npos) return {{}, line};
  return {line.substr(objection.size(), colon - objection.size()), line.substr(colon + 2)};
}

std::string Judge::command_for(const fs::path& file) const {
  std::vector<std::string> words = stored_.fuzzer;
  words.insert(words.begin() + 1, {"--judge", file.native()});
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::format("(cd {} && {})", shell_word(stored_.launch_directory), fmt::join(words, " "));
}

}  // namespace braid
