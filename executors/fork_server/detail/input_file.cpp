#include <braid/executors/fork_server/detail/input_file.hpp>

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#include <array>

#include <braid/executors/target/fixed_input.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::detail {

using namespace executor_support;

InputFileWriter::InputFileWriter(std::filesystem::path path, const Target& target)
    : path_(std::move(path)), is_fixed_(!target.file.empty()) {
  create();
  if (!takes_input_on_stdin(target)) return;
  reader_ = UniqueFd(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  check(static_cast<bool>(reader_));
}

void InputFileWriter::write(ByteView input) {
  if (reader_) {
    lseek(reader_.get(), 0, SEEK_SET);
  } else if (struct stat now{}; lstat(path_.c_str(), &now) == 0 && now.st_ino == created_.st_ino &&
                                now.st_mode == created_.st_mode) {
    size_ = static_cast<std::size_t>(now.st_size);
  } else {
    create();
  }
  for (std::size_t done = 0; done < input.size();) {
    const ssize_t written =
        pwrite(writer_.get(), &input[done], input.size() - done, static_cast<off_t>(done));
    check(written > 0);
    done += static_cast<std::size_t>(written);
  }
  if (input.size() < size_) check(ftruncate(writer_.get(), std::ssize(input)) == 0);
  size_ = input.size();
  if (is_fixed_) {
    const std::array times = {FixedInput::input_time, FixedInput::input_time};
    futimens(writer_.get(), times.data());
  }
}

void InputFileWriter::watch() {
  events_ = UniqueFd(inotify_init1(IN_CLOEXEC));
  // Stamping a fixed file is a change of attributes too.
  const std::uint32_t wanted =
      IN_OPEN | IN_ACCESS | (is_fixed_ ? 0 : IN_ATTRIB) | IN_MOVE_SELF | IN_ONESHOT;
  if (inotify_add_watch(events_.get(), path_.c_str(), wanted) < 0) events_ = {};
}

bool InputFileWriter::was_read() {
  const UniqueFd events = std::exchange(events_, {});
  int waiting = 0;
  // Reading an empty file raises no event.
  return size_ == 0 || ioctl(events.get(), FIONREAD, &waiting) != 0 || waiting > 0;
}

void InputFileWriter::create() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
  writer_ = UniqueFd(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  check(writer_ && fstat(writer_.get(), &created_) == 0);
  size_ = 0;
}

void InputFileWriter::check(bool succeeded) const {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.native());
}

}  // namespace braid::detail
