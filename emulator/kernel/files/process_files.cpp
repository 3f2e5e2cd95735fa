#include <braid/emulator/kernel/files/process_files.hpp>

#include <dirent.h>

#include <filesystem>
#include <sstream>

#include <braid/base/files.hpp>
#include <braid/base/folder_tree.hpp>
#include <braid/emulator/kernel/threads/thread_calls.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime::process_files {
namespace {

// The start of the name of a file that stands for a thread's `comm`. The thread's id follows.
constexpr std::string_view name_file = "name of thread ";

// Of the process or thread that a file describes, in the guest's terms.
struct Ids {
  pid_t thread;
  pid_t process;
  pid_t parent;
  pid_t group;
  pid_t session;
  std::optional<std::size_t> threads;  // Nothing for another process.
};

// The first thread outlives its exit.
std::string thread_name(Runtime& runtime, pid_t id) {
  const std::span<Thread> threads = runtime.scheduler.threads();
  const auto found = std::ranges::find(threads, id, &Thread::id);
  return thread_calls::name_of(found != threads.end() ? *found : threads.front()).data();
}

Ids ids_of(Runtime& runtime, const Syscall& call, pid_t on_host, pid_t parent) {
  const ProcessRecord* process = runtime.tree.find_by_host(on_host);
  if (process == nullptr) {
    const pid_t id = runtime.host_ids.for_guest(on_host);
    return {id, id, runtime.host_ids.for_guest(parent), getpgid(on_host), getsid(on_host), {}};
  }
  Ids ids{process->id, process->id, process->parent, process->group, process->session, {}};
  if (on_host != getpid()) return ids;
  ids.threads = runtime.scheduler.live_threads();
  if (call.named_thread != 0) ids.thread = call.named_thread;
  return ids;
}

// "ID (NAME) STATE PARENT GROUP SESSION ...", in which the name may hold anything.
std::string disguised_stat(Runtime& runtime, const Syscall& call, const std::string& text) {
  constexpr std::size_t threads_field = 17;
  const std::size_t name = text.find(" (");
  const std::size_t rest = text.rfind(") ");
  if (name == std::string::npos || rest == std::string::npos) return text;
  std::istringstream words(text.substr(rest + 1));
  std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
  if (fields.size() <= threads_field) return text;

  const Ids ids = ids_of(runtime, call, std::atoi(text.c_str()), std::atoi(fields[1].c_str()));
  fields[1] = std::to_string(ids.parent);
  fields[2] = std::to_string(ids.group);
  fields[3] = std::to_string(ids.session);
  if (ids.threads) fields[threads_field] = std::to_string(*ids.threads);
  std::string disguised = std::to_string(ids.thread);
  disguised += ids.threads ? std::string(" (").append(thread_name(runtime, ids.thread)) + ')'
                           : text.substr(name, rest + 1 - name);
  for (const std::string& field : fields) disguised.append(" ").append(field);
  return disguised + '\n';
}

std::string disguised_status(Runtime& runtime, const Syscall& call, std::string text) {
  const auto find = [&](std::string_view key) {
    const std::string label = std::string("\n").append(key).append(":\t");
    const std::size_t at = text.find(label);
    return at != std::string::npos ? at + label.size() : at;
  };
  const auto set = [&](std::string_view key, auto value) {
    const std::size_t at = find(key);
    if (at != std::string::npos) text.replace(at, text.find('\n', at) - at, std::to_string(value));
  };
  if (find("Tgid") == std::string::npos || find("PPid") == std::string::npos) return text;
  const Ids ids =
      ids_of(runtime, call, std::atoi(&text[find("Tgid")]), std::atoi(&text[find("PPid")]));
  for (const char* key : {"Pid", "NSpid"}) set(key, ids.thread);
  for (const char* key : {"Tgid", "NStgid"}) set(key, ids.process);
  set("PPid", ids.parent);
  set("NSpgid", ids.group);
  set("NSsid", ids.session);
  if (!ids.threads) return text;
  set("Threads", *ids.threads);
  return "Name:\t" + thread_name(runtime, ids.thread) + text.substr(text.find('\n'));
}

// The restore rewinds only a descriptor that is not open for writing.
void replace_contents(int fd, const std::string& text) {
  const UniqueFd file(memfd_create("process", 0));
  if (::write(file.get(), text.data(), text.size()) != std::ssize(text)) return;
  const UniqueFd reader(::open(("/proc/self/fd/" + std::to_string(file.get())).c_str(), O_RDONLY));
  dup3(reader.get(), fd, (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
}

// Nothing unless it is the `comm` of one of this process's threads.
Answer open_name(Runtime& runtime, const Syscall& call) {
  std::error_code missing;
  const std::string path = std::filesystem::canonical(call.path().absolute(), missing);
  if (!path.starts_with("/proc/" + std::to_string(getpid()) + '/')) return std::nullopt;
  Identity& identity = runtime.process.identity;
  const pid_t thread = call.named_thread != 0 ? call.named_thread : runtime.tree.own().id;
  runtime.files.make_real();
  const int fd = memfd_create(std::string(name_file).append(std::to_string(thread)).c_str(),
                              (call.open_flags() & O_CLOEXEC) != 0 ? MFD_CLOEXEC : 0);
  if (fd < 0) return -errno;
  const std::string line = thread_name(runtime, thread) + '\n';
  std::ignore = pwrite(fd, line.data(), line.size(), 0);
  if ((call.open_flags() & O_ACCMODE) != O_RDONLY) identity.renaming_descriptor = fd;
  return fd;
}

// Empty for a folder that the host can list.
std::vector<std::string> names_for(Runtime& runtime, const std::string& folder) {
  std::vector<std::string> names;
  if (folder == "/proc") {
    names = names_in(folder);
    for (std::string& name : names) {
      const pid_t process = std::atoi(name.c_str());
      if (process > 0) name = std::to_string(runtime.host_ids.for_guest(process));
    }
  } else if (folder == "/proc/" + std::to_string(getpid()) + "/task") {
    for (const Thread& thread : runtime.scheduler.threads()) {
      if (!thread.exited) names.push_back(std::to_string(thread.id));
    }
  }
  if (!names.empty()) names.insert(names.begin(), {".", ".."});
  return names;
}

}  // namespace

Result open(Runtime& runtime, const Syscall& call) {
  const char* const given = call.path().name;
  const std::string_view path = given != nullptr ? given : "";
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (const Answer answer = name == "comm" ? open_name(runtime, call) : Answer()) return *answer;
  const Result result = runtime.files.open(call);
  if (failed(result) || !runtime.files.are_real()) return result;
  if ((name != "stat" && name != "status") || !call.path().absolute().starts_with("/proc/")) {
    return result;
  }
  const auto fd = static_cast<int>(result);
  std::string text(4 * page_size, '\0');
  const ssize_t size = pread(fd, text.data(), text.size(), 0);
  if (size <= 0 || size == std::ssize(text)) return result;
  text.resize(static_cast<std::size_t>(size));
  const std::string disguised =
      name == "stat" ? disguised_stat(runtime, call, text) : disguised_status(runtime, call, text);
  if (disguised != text) replace_contents(fd, disguised);
  return result;
}

Result write(Runtime& runtime, const Syscall& call) {
  const int fd = call.int_arg(0);
  if (fd != runtime.process.identity.renaming_descriptor) return runtime.files.write(call);
  const std::string file = PathAt{fd, ""}.absolute();
  const std::size_t at = file.find(name_file);
  Thread* thread = at != std::string::npos
                       ? runtime.scheduler.find(std::atoi(&file[at + name_file.size()]))
                       : nullptr;
  if (thread == nullptr) return runtime.files.write(call);
  // Each write gives a whole name.
  lseek(fd, 0, SEEK_SET);
  const Result written = runtime.files.write(call);
  if (failed(written)) return written;
  auto& name = thread->name.emplace();
  std::ignore =
      pread(fd, name.data(), std::min(name.size() - 1, static_cast<std::size_t>(written)), 0);
  return written;
}

Result readlink(Runtime& runtime, const Syscall& call) {
  const PathAt path = call.path();
  const bool may_be_own = path.name != nullptr && std::string_view(path.name).ends_with("self");
  const std::string link = may_be_own ? path.absolute() : "";
  const Buffer buffer = call.buffer();
  if ((link != "/proc/self" && link != "/proc/thread-self") || static_cast<int>(buffer.size) <= 0) {
    return runtime.files.serve<&ServedFiles::readlink>(call);
  }
  std::string text = std::to_string(runtime.tree.own().id);
  if (link != "/proc/self") text += "/task/" + std::to_string(runtime.scheduler.current().id);
  text.resize(std::min(text.size(), buffer.size));
  return write_guest(buffer.address, view_of(text)) ? std::ssize(text) : -EFAULT;
}

// The descriptor's position counts the names that have been given.
Result getdents(Runtime& runtime, const Syscall& call) {
  const int fd = call.int_arg(0);
  runtime.files.make_real();
  const std::vector<std::string> names = names_for(runtime, PathAt{fd, ""}.absolute());
  off_t position = names.empty() ? -1 : lseek(fd, 0, SEEK_CUR);
  if (position < 0) return runtime.files.getdents(call);
  DirectoryEntries entries(call.buffer());
  for (; position < std::ssize(names); ++position) {
    const std::string& name = names[static_cast<std::size_t>(position)];
    const bool is_folder = name[0] == '.' || std::isdigit(name[0]) != 0;
    if (!entries.add(name, content_hash(view_of(name)) % INT32_MAX + 1, position + 1,
                     is_folder ? DT_DIR : DT_UNKNOWN)) {
      break;
    }
  }
  lseek(fd, position, SEEK_SET);
  return entries.result();
}

}  // namespace braid::runtime::process_files
