#include <braid/executors/qemu/runtime/panics.hpp>

#include <braid/executors/qemu/runtime/bridge/probes.h>
#include <braid/executors/qemu/runtime/crashes.hpp>
#include <braid/executors/qemu/runtime/tracer/elf_file.hpp>
#include <braid/observers/symbols/go_table.hpp>
#include <braid/observers/symbols/raw_elf.hpp>

namespace braid::runtime {
namespace {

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
  const Address name = detail::number_in(bytes, 0, word);
  const std::uint64_t length = detail::number_in(bytes, word, word);
  if (length > PATH_MAX || !is_constant(name) ||
      text_of(peek_bytes<3>(name + length - 3)) != ".rs") {
    return 0;
  }
  return content_hash(ByteView(bytes).subspan(word, word + position_size)) | 1;
}

}  // namespace

// A compiler merges the calls that start different panics, so the place of the call does not tell
// them apart. The functions of a panic hand its Location down, so that several frames hold it.
std::uint64_t rust_source_in(const protocol::WholeStack& stack) {
  constexpr std::size_t reach = 6 << 10;
  const ByteView bytes(stack.bytes.data(), std::min<std::size_t>(stack.size, reach));
  std::vector<std::uint64_t> seen;
  for (std::size_t at = 0; at < bytes.size(); at += bridge_word_size) {
    const std::uint64_t source = rust_location_at(detail::number_in(bytes, at, bridge_word_size));
    if (source == 0) continue;
    if (std::ranges::find(seen, source) != seen.end()) return source;
    seen.push_back(source);
  }
  return 0;
}

void Panics::note_mapped(Pages pages, int fd, std::uint64_t offset) {
  if (fd < 0 || modules_.is_c_library(pages.start)) return;
  if (!scanned_.insert(modules_.location(pages.start)).second) return;
  const tracer::ElfFile file("/proc/self/fd/" + std::to_string(fd));
  const std::optional<Address> start = file.address_of(offset);
  if (!start) return;
  const auto place = [&](Address in_file, Function function) {
    const Address pc = pages.start + (in_file - *start);
    if (pages.contains(pc)) sites_.push_back({modules_.location(pc), function});
  };

  const detail::GoTable go(file.bytes());
  for (const detail::GoTable::Function& function : go.functions()) {
    if (function.name == "runtime.fatalpanic" || function.name == "runtime.fatalthrow") {
      place(function.begin, Function::go_fatal);
    }
  }

  // Few files have the unwinder: its own library, and those that handle exceptions without that.
  constexpr std::string_view raise = "_Unwind_RaiseException";
  const auto section = [&](std::string_view name) {
    return text_of(detail::raw_section(file.bytes(), name).bytes);
  };
  const std::string_view dynamic_names = section(".dynstr");
  const bool is_linked_in =
      dynamic_names.find("_Unwind_") == std::string_view::npos &&
      !(section(".gcc_except_table").empty() && section(".ARM.extab").empty());
  if (!is_linked_in && dynamic_names.find(raise) == std::string_view::npos) return;
  for (const tracer::ElfFile::Symbol& symbol : file.functions()) {
    if (symbol.name == raise) return place(symbol.address, Function::raise_exception);
  }
  if (!is_linked_in) return;
  for (const Address routine : file.personalities()) place(routine, Function::personality);
}

const Panics::Site* Panics::find(Address pc) const {
  // This is asked of each instruction, and a place in a page is quicker to compare than a location.
  const auto found = std::ranges::find_if(sites_, [&](const Site& site) {
    return (site.location - pc) % page_size == 0 && site.location == modules_.location(pc);
  });
  return found != sites_.end() ? &*found : nullptr;
}

bool Panics::reached(const BridgeRegisters& registers) {
  constexpr std::uint64_t search_phase = 1;
  const Site* site = find(bridge_code_address(registers.pc));
  if (site == nullptr) return false;
  if (site->function == Function::go_fatal) return true;
  // A personality's arguments are a version, actions, the class in 64 bits, and the exception.
  const bool raises = site->function == Function::raise_exception;
  const unsigned exception = raises ? 0 : 2 + 8 / bridge_word_size;
  if ((raises || (bridge_function_argument(1) & search_phase) != 0) &&
      is_rust_exception(bridge_function_argument(exception))) {
    remember(registers);
  }
  return false;
}

// The first thread usually passes on the panic of one that it joins, so the other's stack is kept.
void Panics::remember(const BridgeRegisters& registers) {
  auto panic = std::make_unique_for_overwrite<UnwindingPanic>();
  copy_stack(panic->stack, registers);
  panic->source = rust_source_in(panic->stack);
  panic->in_other_thread = gettid() != getpid();
  if (unwinding_ && unwinding_->in_other_thread && !panic->in_other_thread) {
    unwinding_->passed_on_at = panic->source;
  } else {
    unwinding_ = std::move(panic);
  }
}

}  // namespace braid::runtime
