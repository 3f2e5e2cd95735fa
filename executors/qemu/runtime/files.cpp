#include <braid/executors/qemu/runtime/files.hpp>

#include <filesystem>

#include <braid/framework/files.hpp>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;
using Kind = OpenFile::Kind;

Kind kind_of_device(std::string_view path) {
  if (path == "/dev/urandom" || path == "/dev/random") return Kind::random;
  return path == "/dev/null" ? Kind::discarded : Kind::kernel;
}

// Landlock guards names and contents, but not these, nor truncate before Linux 6.2.
bool changes_attributes(const Syscall& call) {
  return !changes_names(call) && (open_flags(call).value_or(O_TRUNC) & O_TRUNC) != 0;
}

}  // namespace

Files::Files(protocol::Channel& channel, const protocol::Config& config, Entropy& entropy)
    : config_(config),
      input_(config.input_path.get()),
      served_(descriptors_, input_, cache_, entropy, channel.control),
      journal_(channel) {}

void Files::start_program(bool first_emulator) {
  if (first_emulator && !config_.show_output) dup2(STDOUT_FILENO, STDERR_FILENO);
  descriptors_.survey(input_, !config_.show_output);
}

void Files::take_snapshot() {
  descriptors_.take_snapshot(input_, !config_.show_output);
  std::error_code unreachable;
  directory_at_snapshot_ = fs::current_path(unreachable);
  umask_at_snapshot_ = umask(0);
  umask(umask_at_snapshot_);
  input_.repair();
}

void Files::start_run(ByteView input) {
  input_.set_contents(input);
  descriptors_.start_run();
}

bool Files::restore() {
  descriptors_.restore();
  if (std::exchange(surroundings_changed_, false)) {
    umask(umask_at_snapshot_);
    fs::current_path(directory_at_snapshot_);
  }
  if (journal_.left_changes() || cache_.full()) cache_.clear();
  if (!journal_.used()) return false;
  journal_.undo();
  input_.repair();
  return true;
}

void Files::clean_up() {
  descriptors_.rewind_originals();
  journal_.undo();
  input_.repair();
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
  return traits.effect == Effect::files ? served_.answer(call, traits) : std::nullopt;
}

Result Files::pass_on(const Syscall& call, const Traits& traits) {
  make_real();
  const bool changes_files = FileJournal::concerns(call, traits);
  if (changes_files && escapes_confinement(call, traits)) return -EACCES;
  const Result result = changes_files ? journal_.call(call, traits) : call.pass_on();
  follow(call, traits, result);
  return result;
}

Result Files::pass_on_for_good(const Syscall& call, const Traits& traits) {
  const Result result = call.pass_on();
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

bool Files::escapes_confinement(const Syscall& call, const Traits& traits) const {
  if (!config_.confined || !changes_attributes(call)) return false;
  PathAt path = path_in(call, traits.paths[0]);
  if (traits.descriptors[0] == 0) path.directory = call.int_arg(0);
  std::error_code missing;
  const std::string name = absolute_name(path);
  // Some of these calls follow a final link and some do not, so both ends must be inside.
  const std::string inside = std::string(config_.scratch.get()) + "/";
  const fs::path end = fs::weakly_canonical(name, missing);
  const fs::path link = fs::weakly_canonical(fs::path(name).parent_path(), missing) / "";
  return end != input_.path() &&
         !(end.native().starts_with(inside) && link.native().starts_with(inside));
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
