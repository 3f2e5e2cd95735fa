#include <braid/emulator/instrument/panics.hpp>

#include <braid/binary/elf/eh_frame.hpp>
#include <braid/binary/elf/go_table.hpp>
#include <braid/emulator/bridge/probes.h>
#include <braid/emulator/instrument/crashes.hpp>

namespace braid::runtime {
namespace {

using binary::contains_any;

// Zeros unless all of it can be read.
template <std::size_t Size>
std::array<std::uint8_t, Size> peek_bytes(Address address) {
  std::array<std::uint8_t, Size> bytes{};
  const auto first = std::min<std::size_t>(Size, page_size - address % page_size);
  const bool read = bridge_peek(bytes.data(), address, first) &&
                    (first == Size || bridge_peek(&bytes[first], address + first, Size - first));
  return read ? bytes : decltype(bytes){};
}

bool is_constant(Address address) {
  return (bridge_protection(address) & (PROT_READ | PROT_WRITE)) == PROT_READ;
}

// An exception starts with its class. Versions of Rust differ in the order of the letters.
bool is_rust_exception(Address exception) {
  using namespace std::string_view_literals;
  const auto name = peek_bytes<8>(exception);
  return text_of(name) == "MOZ\0RUST"sv || text_of(name) == "TSUR\0ZOM"sv;
}

// A hash of the core::panic::Location at that address, or 0 if there is none. It has the address
// and the length of a file's name, and then a line and a column.
std::uint64_t rust_location_at(Address address) {
  constexpr std::size_t position_size = 8;
  const std::size_t word = bridge_word_size;
  if (address % word != 0 || !is_constant(address)) return 0;
  const auto bytes = peek_bytes<2 * sizeof(Address) + position_size>(address);
  const Address name = binary::number_in(bytes, 0, word);
  const std::uint64_t length = binary::number_in(bytes, word, word);
  if (length > PATH_MAX || !is_constant(name) ||
      text_of(peek_bytes<3>(name + length - 3)) != ".rs") {
    return 0;
  }
  return content_hash(ByteView(bytes).subspan(word, word + position_size)) | 1;
}

// Whether the last panic's message is one that Rust's library gives for the death of a thread.
bool tells_of_other_thread(std::string_view words) {
  const std::size_t last = words.rfind(" panicked at ");
  return last != std::string_view::npos &&
         contains_any(words.substr(last), {": Any", "scoped thread panicked", ": PoisonError",
                                           ": RecvError", ": SendError"});
}

}  // namespace

// A compiler merges the calls that start different panics, so the place of the call does not tell
// them apart. The functions of a panic hand its Location down, so that several frames hold it.
std::uint64_t rust_source_in(const protocol::WholeStack& stack) {
  constexpr std::size_t reach = 6 << 10;
  const ByteView bytes(stack.bytes.data(), std::min<std::size_t>(stack.size, reach));
  std::vector<std::uint64_t> seen;
  for (std::size_t at = 0; at < bytes.size(); at += bridge_word_size) {
    const std::uint64_t source = rust_location_at(binary::number_in(bytes, at, bridge_word_size));
    if (source == 0) continue;
    if (std::ranges::find(seen, source) != seen.end()) return source;
    seen.push_back(source);
  }
  return 0;
}

void Panics::note_mapped(Pages pages, int fd, std::uint64_t offset) {
  if (fd < 0 || modules_.is_c_library(pages.start)) return;
  const CodeLocation first = modules_.place_in_file(pages.start);
  if (!scanned_.insert(first).second) return;
  const binary::ElfFile file("/proc/self/fd/" + std::to_string(fd));
  const std::optional<Address> start = file.address_of_code_mapping(offset);
  if (!start) return;
  const auto place = [&](Address in_file, Function function) {
    const Address pc = pages.start + (in_file - *start);
    if (pages.contains(pc)) sites_.push_back({modules_.place_in_file(pc), function});
  };

  const binary::GoTable go(file);
  for (const binary::GoTable::Function& function : go.functions()) {
    if (function.name == "runtime.fatalpanic" || function.name == "runtime.fatalthrow") {
      place(function.begin, Function::go_fatal);
    } else if (function.name == "runtime.throw") {
      place(function.begin, Function::go_throw);
    } else if (function.name == "runtime.morestack") {
      place(function.begin, Function::go_more_stack);
    } else if (function.name == "runtime.newstack") {
      go_stack_growers_.emplace_back(first + (function.begin - *start),
                                     first + (function.end - *start));
    }
  }

  const auto section = [&](std::string_view name) { return text_of(file.contents_of(name)); };
  // Each runtime has a string of its own, which outlasts `strip`.
  const std::string_view constants =
      section(".rodata").empty() ? text_of(file.bytes()) : section(".rodata");
  if (contains_any(constants, {"SanitizerTool"})) sanitizers_.push_back(first);
  if (contains_any(constants, {"RUST_BACKTRACE"})) rust_runtimes_.push_back(first);

  // Few files have the unwinder: its own library, and those that handle exceptions without that.
  constexpr std::string_view raise = "_Unwind_RaiseException";
  const std::string_view dynamic_names = section(".dynstr");
  const bool is_linked_in =
      dynamic_names.find("_Unwind_") == std::string_view::npos &&
      !(section(".gcc_except_table").empty() && section(".ARM.extab").empty());
  if (!is_linked_in && dynamic_names.find(raise) == std::string_view::npos) return;
  for (const binary::Symbol& symbol : file.function_symbols()) {
    if (symbol.name == raise) return place(symbol.address, Function::raise_exception);
  }
  if (!is_linked_in) return;
  for (const Address routine : binary::personality_routines(file)) {
    place(routine, Function::personality);
  }
}

const Panics::Site* Panics::find(Address pc) const {
  // This is asked of each instruction, and a place in a page is quicker to compare than a location.
  const auto found = std::ranges::find_if(sites_, [&](const Site& site) {
    return (site.location - pc) % page_size == 0 && site.location == modules_.place_in_file(pc);
  });
  return found != sites_.end() ? &*found : nullptr;
}

bool Panics::has_any(std::span<const CodeLocation> files) const {
  return std::ranges::any_of(files, [&](CodeLocation file) { return modules_.has_file_of(file); });
}

bool Panics::sees_headline() const {
  const std::string words = errors_.end();
  const std::string rule(65, '=');
  return (has_sanitizer() && contains_any(words, {"Sanitizer: ", rule, ": runtime error: "})) ||
         (has_any(rust_runtimes_) && contains_any(words, {" panicked at "}));
}

bool Panics::is_growing_go_stack() const {
  const CodeLocation caller = modules_.place_in_file(bridge_return_address());
  return std::ranges::any_of(go_stack_growers_, [&](const auto& function) {
    return caller > function.first && caller <= function.second;
  });
}

std::optional<FatalPanic> Panics::reached(const BridgeRegisters& registers, bool in_first_thread) {
  constexpr std::uint64_t search_phase = 1;
  const Site* site = find(bridge_code_address(registers.pc));
  if (site == nullptr) return std::nullopt;
  switch (site->function) {
    case Function::go_fatal:
      return FatalPanic{CrashKind::abort, registers};
    case Function::go_throw:
      if (is_growing_go_stack()) return FatalPanic{CrashKind::stack_overflow, short_of_stack};
      return std::nullopt;
    case Function::go_more_stack:
      short_of_stack = registers;
      return std::nullopt;
    default:
      break;
  }
  // A personality's arguments are a version, actions, the class in 64 bits, and the exception.
  const bool raises = site->function == Function::raise_exception;
  const unsigned exception = raises ? 0 : 2 + 8 / bridge_word_size;
  if ((raises || (bridge_function_argument(1) & search_phase) != 0) &&
      is_rust_exception(bridge_function_argument(exception))) {
    remember(registers, in_first_thread);
  }
  return std::nullopt;
}

// If the first thread only passes on another's panic, the other's stack is kept. `resume_unwind`
// does so without a source. Whichever is blamed, both sources make the group.
void Panics::remember(const BridgeRegisters& registers, bool in_first_thread) {
  auto panic = std::make_unique_for_overwrite<UnwindingPanic>();
  copy_stack(panic->stack, registers);
  panic->source = rust_source_in(panic->stack);
  panic->in_other_thread = !in_first_thread;
  if (unwinding_ && !panic->in_other_thread) {
    if (!unwinding_->in_other_thread) {
      panic->other_source = unwinding_->other_source;
    } else if (panic->source == 0 || tells_of_other_thread(errors_.end())) {
      unwinding_->other_source = panic->source;
      return;
    } else {
      panic->other_source = unwinding_->source;
    }
  }
  unwinding_ = std::move(panic);
}

}  // namespace braid::runtime
