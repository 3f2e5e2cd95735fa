#include <braid/executors/library/stub.hpp>

#include <fcntl.h>

#include <filesystem>
#include <map>
#include <utility>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/runtime_libraries.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/library/calls.hpp>
#include <braid/executors/library/linker.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::library {
namespace {

// A number, followed as a pointer so many times.
struct Operand {
  std::uint64_t number = 0;
  unsigned loads = 0;

  [[nodiscard]] Operand loaded() const { return {number, loads + 1}; }
};

Operand constant(std::int64_t number) { return {static_cast<std::uint64_t>(number)}; }

class StubCompiler {
 public:
  StubCompiler(const Calls& calls, const Linker& linker, std::string_view input_path)
      : calls_(calls), linker_(linker), input_path_(add_text(input_path)) {}

  Image compile() {
    start_c_library();
    for (const std::string& block : calls_.blocks) {
      call_standard("calloc", {constant(Calls::block_size), constant(1)});
      store(word_for("&" + block));
    }
    for (bool has_input = false; const Statement& statement : calls_.statements) {
      if (statement.uses_input() && !std::exchange(has_input, true)) {
        grow_heap();
        read_input();
      }
      add(statement);
    }
    // Destructors would only take time.
    call_standard("fflush", {constant(0)});
    call_standard("_exit", {constant(0)});
    image_.code = std::move(code_.bytes);
    image_.data = std::move(data_.bytes);
    return std::move(image_);
  }

 private:
  [[nodiscard]] Encoder encoder() const { return {cpu_.word_size, cpu_.is_big_endian}; }

  Operand add_data(ByteView bytes) {
    data_.align(16);
    const Operand address{Image::data_address + data_.bytes.size()};
    data_.append(bytes);
    return address;
  }

  Operand add_text(std::string_view text) { return add_data(view_of(std::string(text) + '\0')); }

  // The address of the word of this name. The stub's own names are no identifiers.
  Operand word_for(const std::string& name) {
    if (!words_.contains(name)) words_[name] = add_data(Bytes(cpu_.word_size));
    return words_[name];
  }

  Operand address_of(const std::string& variable) {
    return calls_.blocks.contains(variable) ? word_for("&" + variable).loaded()
                                            : word_for(variable);
  }

  Operand operand_for(const Value& value) {
    using enum Value::Kind;
    // clang-format off
    switch (value.kind) {
      case data:     return word_for("<data>").loaded();
      case size:     return word_for("<size>").loaded();
      case string:   return word_for("<string>").loaded();
      case path:     return input_path_;
      case text:     return add_text(value.text);
      case variable: return address_of(value.text).loaded();
      case address:  return address_of(value.text);
      default:       return constant(value.number);
    }
    // clang-format on
  }

  void evaluate(Operand operand) {
    instructions_.set(code_, operand.number);
    for (unsigned count = 0; count < operand.loads; ++count) instructions_.load(code_);
  }

  void store(Operand address) {
    evaluate(address);
    instructions_.store(code_);
  }

  void call(const Import& function, const std::vector<Operand>& arguments) {
    for (unsigned index = 0; const Operand argument : arguments) {
      evaluate(argument);
      instructions_.pass(code_, index++);
    }
    const std::string name = function.name + "()";
    if (!words_.contains(name)) image_.slots.push_back({function, word_for(name).number});
    evaluate(word_for(name).loaded());
    instructions_.call(code_);
  }

  void call_standard(const std::string& name, const std::vector<Operand>& arguments) {
    call(linker_.standard_function(name), arguments);
  }

  // The entry point, and then the start of `main`.
  void start_c_library() {
    constexpr std::uint64_t main_offset = 512;
    const Operand argv = word_for("<argv>");
    instructions_.enter(code_);
    store(argv);
    call_standard(linker_.start_function(), {Operand{Image::code_address + main_offset},
                                             constant(1),
                                             argv.loaded(),
                                             {},
                                             {},
                                             {},
                                             argv.loaded()});
    code_.align(main_offset);
    instructions_.enter(code_);
  }

  // The blocks and the set-up may have left the heap nearly full, and every run would then pay for
  // growing it. glibc keeps this much in reserve once it has been asked for it.
  void grow_heap() {
    constexpr std::int64_t reserve = 120 << 10;
    call_standard("malloc", {constant(reserve)});
    store(word_for("<reserve>"));
    call_standard("free", {word_for("<reserve>").loaded()});
  }

  void read_input() {
    using enum Value::Kind;
    if (!calls_.uses(data) && !calls_.uses(size) && !calls_.uses(string)) return;
    const Operand file = word_for("<file>").loaded();
    const Operand length = word_for("<size>").loaded();
    // The width of the offset that the function `lseek` takes depends on the C library.
    const auto seek = [&](int offset, int origin) {
      call_standard("syscall", {constant(cpu_.lseek), file, constant(offset), constant(origin)});
    };
    const auto fill = [&](const std::string& buffer) {
      store(word_for(buffer));
      seek(0, SEEK_SET);
      call_standard("read", {file, word_for(buffer).loaded(), length});
    };
    call_standard("open", {input_path_, constant(O_RDONLY)});
    store(word_for("<file>"));
    seek(0, SEEK_END);
    store(word_for("<size>"));
    if (calls_.uses(data)) {
      call_standard("malloc", {length});
      fill("<data>");
    }
    if (calls_.uses(string)) {
      seek(1, SEEK_END);  // The stub cannot add.
      store(word_for("<room>"));
      call_standard("calloc", {word_for("<room>").loaded(), constant(1)});
      fill("<string>");
    }
    call_standard("close", {file});
  }

  void add_action(const Statement& statement) {
    std::vector<Operand> arguments;
    arguments.reserve(statement.arguments.size());
    for (const Value& value : statement.arguments) arguments.push_back(operand_for(value));
    if (statement.function.empty()) {
      evaluate(arguments.front());
      instructions_.keep(code_);
    } else {
      call(linker_.function(statement.function), arguments);
    }
    if (!statement.result.empty()) store(address_of(statement.result));
  }

  void add(const Statement& statement) {
    if (!statement.condition) return add_action(statement);
    // The action is encoded apart, because the jump over it needs its size.
    Encoder earlier = std::exchange(code_, encoder());
    add_action(statement);
    const Encoder action = std::exchange(code_, std::move(earlier));
    evaluate(operand_for(*statement.condition));
    instructions_.skip(code_, !statement.is_negated, action.bytes.size());
    code_.append(action.bytes);
  }

  const Calls& calls_;
  const Linker& linker_;
  const Cpu& cpu_ = linker_.cpu();
  const Instructions& instructions_ = cpu_.instructions;
  Image image_ = linker_.image();
  Encoder code_ = encoder();
  Encoder data_ = encoder();
  std::map<std::string, Operand> words_;
  Operand input_path_;
};

void check_use_of_input(const Target& target, const Calls& calls) {
  if (target.command.size() > 1) {
    throw UsageError(fmt::format(
        "a library takes no arguments, so drop {}; in --call, the input's file is called path, and "
        "--preload adds another library",
        quoted(target.command[1])));
  }
  if (!target.fuzzed_arguments.empty()) {
    throw UsageError("a library takes no arguments, so drop --fuzz-args; pass it string instead");
  }
  if (!target.socket.empty()) {
    throw UsageError("the calls of --call get the input as an argument, so drop --socket");
  }
  if (target.file.empty() && std::ranges::none_of(calls.statements, &Statement::uses_input)) {
    throw UsageError("--call never uses the input; pass data and size, string or path to a call");
  }
}

}  // namespace

executor_support::Executable write_stub(const Target& target, const std::string& path,
                                        const Sysroot& root,
                                        const executor_support::Scratch& scratch) {
  const Linker linker(target, std::filesystem::absolute(path), root);
  const Calls calls = parse_calls(target.calls, linker.cpu().word_size);
  const Image image = StubCompiler(calls, linker, scratch.input().native()).compile();
  check_use_of_input(target, calls);
  const std::filesystem::path stub = scratch.root() / call_stub_name;
  write_file(stub, elf_file_of(image, linker.cpu()));
  std::filesystem::permissions(stub, std::filesystem::perms::owner_all);
  return {stub, {target.argv0.empty() ? std::string(call_stub_name) : target.argv0}, {}};
}

std::string loader_of_stub(const Target& target) {
  return Linker(target, executor_support::find_program(target), {}).image().loader;
}

}  // namespace braid::library
