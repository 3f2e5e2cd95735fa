#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/stages/detail/custom/custom_mutator.hpp>

namespace braid::custom {
namespace {

using Buffer = std::uint8_t*;

// The library is never unloaded, since it may have left threads or handlers behind.
class Library {
 public:
  Library(const std::string& path, std::uint32_t seed, std::size_t max_size)
      : handle_(open_library(path)), input_(max_size + slack), other_(max_size + slack) {
    auto* const init = find<void*(void*, unsigned)>("init");
    if (init == nullptr) {
      throw UsageError(fmt::format(
          "AFL_CUSTOM_MUTATOR_LIBRARY: {} has no afl_custom_init, so it is no custom mutator",
          quoted(path)));
    }
    data = init(fuzzer_state_.get(), seed);
  }
  ~Library() {
    if (auto* const deinit = find<void(void*)>("deinit")) deinit(data);
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  template <class Function>
  [[nodiscard]] Function* find(const std::string& name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, ("afl_custom_" + name).c_str()));
  }

  // A mutator may change its input in place, and lengthen it there too.
  Buffer lend(ByteView bytes) { return copy(bytes, input_); }
  Buffer lend_other(ByteView bytes) { return copy(bytes, other_); }

  void* data = nullptr;

 private:
  static constexpr std::size_t slack = 4096;
  // Most mutators only keep the pointer to afl-fuzz's state. One that looks finds zeros.
  static constexpr std::size_t size_of_fuzzer_state = 16 << 20;

  static void* open_library(const std::string& path) {
    std::error_code absent;
    const bool is_here = std::filesystem::exists(path, absent);
    const std::string name = is_here ? std::filesystem::absolute(path).native() : path;
    if (void* const handle = dlopen(name.c_str(), RTLD_NOW)) return handle;
    throw UsageError(fmt::format("AFL_CUSTOM_MUTATOR_LIBRARY: {}; check its path and its libraries",
                                 printable(dlerror())));
  }

  static Buffer copy(ByteView bytes, Bytes& buffer) {
    buffer.resize(std::max(buffer.size(), bytes.size() + slack));
    *std::ranges::copy(bytes, buffer.begin()).out = 0;
    return buffer.data();
  }

  void* handle_;
  std::unique_ptr<void, void (*)(void*)> fuzzer_state_{std::calloc(1, size_of_fuzzer_state),
                                                       std::free};
  Bytes input_;
  Bytes other_;
};

// Calls make(Buffer*), which returns a size and points the buffer at that many bytes.
Bytes output_of(auto&& make) {
  Buffer output = nullptr;
  const std::size_t size = make(&output);
  const bool has_failed = output == nullptr || static_cast<std::ptrdiff_t>(size) < 0;
  return has_failed ? Bytes() : Bytes(output, output + size);
}

void find_mutations(Library& library, Mutator& mutator) {
  using std::size_t;
  if (auto* call =
          library.find<size_t(void*, Buffer, size_t, Buffer*, Buffer, size_t, size_t)>("fuzz")) {
    mutator.fuzz = [&library, call](ByteView input, ByteView other, size_t max_size) {
      return output_of([&](Buffer* out) {
        return call(library.data, library.lend(input), input.size(), out, library.lend_other(other),
                    other.size(), max_size);
      });
    };
  }
  if (auto* call = library.find<std::uint32_t(void*, Buffer, size_t)>("fuzz_count")) {
    mutator.fuzz_count = [&library, call](ByteView input) {
      return call(library.data, library.lend(input), input.size());
    };
  }
  if (auto* call = library.find<size_t(void*, Buffer, size_t, Buffer*, size_t)>("havoc_mutation")) {
    mutator.havoc_mutation = [&library, call](ByteView input, size_t max_size) {
      return output_of([&](Buffer* out) {
        return call(library.data, library.lend(input), input.size(), out, max_size);
      });
    };
  }
  if (auto* call = library.find<std::uint8_t(void*)>("havoc_mutation_probability")) {
    mutator.havoc_mutation_probability = std::bind_front(call, library.data);
  }
  if (auto* call = library.find<size_t(void*, Buffer, size_t, Buffer*)>("post_process")) {
    mutator.post_process = [&library, call](ByteView input) {
      return output_of(std::bind_front(call, library.data, library.lend(input), input.size()));
    };
  }
}

void find_trimming(Library& library, Mutator& mutator) {
  // The mutator may keep this buffer while it trims, and `post_process` runs meanwhile.
  if (auto* call = library.find<std::int32_t(void*, Buffer, std::size_t)>("init_trim")) {
    mutator.init_trim = [&library, call](ByteView input) {
      return call(library.data, library.lend_other(input), input.size());
    };
  }
  if (auto* call = library.find<std::size_t(void*, Buffer*)>("trim")) {
    mutator.trim = [&library, call] { return output_of(std::bind_front(call, library.data)); };
  }
  if (auto* call = library.find<std::int32_t(void*, int)>("post_trim")) {
    mutator.post_trim = std::bind_front(call, library.data);
  }
}

void find_notifications(Library& library, Mutator& mutator) {
  if (auto* call = library.find<std::uint8_t(void*, const char*)>("queue_get")) {
    mutator.queue_get = [&library, call](const std::string& file) {
      return call(library.data, file.c_str()) != 0;
    };
  }
  if (auto* call = library.find<std::uint8_t(void*, const char*, const char*)>("queue_new_entry")) {
    mutator.queue_new_entry = [&library, call](const std::string& file, const std::string& parent) {
      call(library.data, file.c_str(), parent.empty() ? nullptr : parent.c_str());
    };
  }
  if (auto* call = library.find<void(void*)>("post_run")) {
    mutator.post_run = std::bind_front(call, library.data);
  }
  mutator.has_fuzz_send = library.find<void()>("fuzz_send") != nullptr;
}

}  // namespace

Mutator load_library(const std::string& path, std::uint32_t seed, std::size_t max_size) {
  const auto library = std::make_shared<Library>(path, seed, max_size);
  Mutator mutator{path, library};
  find_mutations(*library, mutator);
  find_trimming(*library, mutator);
  find_notifications(*library, mutator);
  return mutator;
}

}  // namespace braid::custom
