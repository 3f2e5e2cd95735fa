#include <braid/emulator/kernel/files/files.hpp>

#include <filesystem>

#include <braid/base/files.hpp>
#include <braid/emulator/kernel/files/own_files.hpp>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;
using Kind = OpenFile::Kind;

Kind kind_of_device(std::string_view path) {
  if (path == "/dev/urandom" || path == "/dev/random") return Kind::random;
  return path == "/dev/null" ? Kind::discarded : Kind::kernel;
}

}  // namespace

Files::Files(protocol::Channel& channel, const protocol::Config& config, Entropy& entropy)
    : config_(config),
      input_(config.input_path.get()),
      served_(descriptors_, input_, cache_, entropy, channel.control),
      journal_(channel) {
  if (config.containment.on) guard_.emplace(channel, config);
}

void Files::start_program(bool first_emulator) {
  if (first_emulator && !config_.show_output) dup2(STDOUT_FILENO, STDERR_FILENO);
  descriptors_.survey(input_, !config_.show_output);
  if (first_emulator && guard_) guard_->start_program();
}

void Files::take_snapshot() {
  descriptors_.take_snapshot(input_, !config_.show_output);
  std::error_code unreachable;
  directory_at_snapshot_ = fs::current_path(unreachable);
  umask_at_snapshot_ = umask(0);
  umask(umask_at_snapshot_);
  input_.repair();
  if (guard_) guard_->take_snapshot();
}

void Files::start_run(ByteView input) {
  input_.set_contents(input);
  descriptors_.start_run();
}

bool Files::undo(auto& changes) {
  if (changes.left_changes() || cache_.full()) cache_.clear();
  if (!changes.used()) return false;
  changes.undo();
  input_.repair();
  return true;
}

bool Files::restore() {
  descriptors_.restore();
  const bool moved = std::exchange(surroundings_changed_, false);
  if (moved) umask(umask_at_snapshot_);
  const bool changed = guard_ ? undo(*guard_) : undo(journal_);
  if (moved || changed) return_to_directory();
  return changed;
}

// After an undo too, because the run may have removed it, and it has been made again.
void Files::return_to_directory() const {
  std::error_code gone;
  fs::current_path(directory_at_snapshot_, gone);
}

void Files::clean_up() {
  descriptors_.rewind_originals();
  guard_ ? guard_->undo() : journal_.undo();
  input_.repair();
  return_to_directory();
}

std::optional<std::uint64_t> Files::position_in_input(int fd) {
  if (descriptors_.is_virtual() && fd < Descriptors::table_size) {
    const OpenFile* open = descriptors_.find(fd);
    if (open == nullptr || open->kind != OpenFile::Kind::input) return std::nullopt;
    return open->position;
  }
  struct stat file{};
  if (fstat(fd, &file) != 0 || !input_.is(file)) return std::nullopt;
  return lseek(fd, 0, SEEK_CUR);
}

Answer Files::answer(const Syscall& call, const Traits& traits) {
  const bool takes_descriptor = traits.descriptors[0] == 0 || call.number == SYS_close ||
                                call.number == SYS_fcntl || call.number == SYS_dup ||
                                call.number == SYS_dup2 || call.number == SYS_dup3;
  if (takes_descriptor && descriptors_.is_copy(call.int_arg(0))) return -EBADF;
  if (config_.show_output && call.int_arg(0) == STDERR_FILENO) served_.keep_error_output(call);
  return traits.effect == Effect::files ? served_.answer(call, traits) : std::nullopt;
}

Result Files::pass_on(const Syscall& call, const Traits& traits) {
  make_real();
  if (guard_ || !FileJournal::concerns(call, traits)) return pass_on_unrecorded(call, traits);
  const Result result = journal_.call(call, traits);
  follow(call, traits, result);
  return result;
}

Result Files::pass_on_unrecorded(const Syscall& call, const Traits& traits) {
  const Answer own = open_environment(call, traits);
  const Result result = own ? *own : (guard_ ? guard_->call(call, traits) : call.pass_on());
  follow(call, traits, result);
  return result;
}

void Files::make_real() {
  if (!descriptors_.is_virtual()) return;
  input_.write_to_disk();
  descriptors_.make_real();
}

void Files::abandon() {
  make_real();
  descriptors_.close_copies();
}

bool Files::replaces_copy(const Syscall& call) const {
  return (call.number == SYS_dup2 || call.number == SYS_dup3) &&
         descriptors_.is_copy(call.int_arg(1));
}

// Keeps up with what the kernel's table has become.
void Files::follow(const Syscall& call, const Traits& traits, Result result) {
  if (call.number == SYS_close) descriptors_.close(call.int_arg(0));
  if (failed(result)) return;
  const int fd = static_cast<int>(result);
  if (open_flags(call)) {
    descriptors_.note(fd, kind_of_device(path_in(call, traits.paths[0]).name));
  } else if (call.number == SYS_dup2 || call.number == SYS_dup3) {
    const OpenFile* source = descriptors_.find(call.int_arg(0));
    descriptors_.note(fd, source != nullptr ? source->kind : Kind::kernel);
  } else if (call.number == SYS_close_range) {
    descriptors_.survey(input_, !config_.show_output);
  } else if (call.number == SYS_chdir || call.number == SYS_fchdir || call.number == SYS_umask) {
    surroundings_changed_ = true;
  }
}

}  // namespace braid::runtime
