#include <braid/framework/detail/output_directory.hpp>

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include <braid/framework/error.hpp>
#include <braid/framework/text.hpp>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::array folders = {Folder::queue, Folder::crashes, Folder::hangs, Folder::flaky};

std::string_view name_of(Folder folder) {
  constexpr std::array names = {"queue", "crashes", "hangs", "flaky"};
  return names[static_cast<std::size_t>(folder)];
}

std::optional<std::uint32_t> number_in(std::string_view name) {
  if (!name.starts_with("id:")) return std::nullopt;
  std::uint32_t number = 0;
  const bool read = std::from_chars(name.begin() + 3, name.end(), number).ec == std::errc{};
  return read ? std::optional(number) : std::nullopt;
}

// Labels hold seeds' names, which may be long, or awkward in a shell.
std::string file_name(std::uint32_t number, std::string_view label) {
  constexpr std::size_t longest_label = 200;
  std::string plain(label.substr(0, longest_label));
  const auto awkward = [](unsigned char c) {
    return isalnum(c) == 0 &&
           std::string_view(":,.+-").find(static_cast<char>(c)) == std::string_view::npos;
  };
  std::ranges::replace_if(plain, awkward, '_');
  return fmt::format("id:{:06},{}", number, plain);
}

}  // namespace

OutputDirectory::OutputDirectory(fs::path root) : root_(std::move(root)) {
  try {
    fs::create_directories(root_);
    lock();
    for (const Folder folder : folders) {
      fs::create_directories(root_ / name_of(folder));
      if (access((root_ / name_of(folder)).c_str(), W_OK) != 0 ||
          access(root_.c_str(), W_OK) != 0) {
        throw std::system_error(errno, std::generic_category());
      }
      scan(folder);
    }
  } catch (const std::system_error& error) {
    throw UsageError(
        fmt::format("cannot write to the output directory {}: {}; give -o a writable directory",
                    quoted(root_.native()), error.code().message()));
  }
}

// AFL++ locks the directory in the same way, so the two also keep out of each other's.
void OutputDirectory::lock() {
  lock_ = UniqueFd(open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock_) throw std::system_error(errno, std::generic_category());
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw UsageError(
        fmt::format("{} is in use by another running fuzzer; stop that one, or give another -o",
                    quoted(root_.native())));
  }
}

void OutputDirectory::scan(Folder folder) {
  for (const auto& entry : fs::directory_iterator(root_ / name_of(folder))) {
    const auto number = number_in(entry.path().filename().native());
    if (number && entry.is_regular_file()) {
      files_[static_cast<std::size_t>(folder)].emplace(*number, entry.path());
    }
  }
}

std::uint32_t OutputDirectory::add(Folder folder, std::string_view label, ByteView contents) {
  Files& files = files_[static_cast<std::size_t>(folder)];
  const std::uint32_t number = files.empty() ? 0 : files.rbegin()->first + 1;
  const fs::path file = fs::path(name_of(folder)) / file_name(number, label);
  put(file, contents);
  files.emplace(number, root_ / file);
  return number;
}

void OutputDirectory::put(const fs::path& file, ByteView contents) const {
  // Outside `queue/`, where a stray name would throw off the count that AFL++ keeps of it.
  const fs::path draft = root_ / ".draft";
  write_file(draft, contents);
  fs::rename(draft, root_ / file);
}

}  // namespace braid::detail
