#include <braid/binary/elf/go_table.hpp>

#include <algorithm>

namespace braid::binary {
namespace {

// The table starts with a word whose lowest byte is its version and whose others are 0xff. Then
// come two zeros, and the sizes of an instruction and of a pointer.
constexpr std::string_view table_mark = "\xff\xff\xff";
constexpr std::size_t instruction_size_at = 6;
constexpr std::size_t word_size_at = 7;
enum GoVersion : std::uint8_t { go_1_2 = 0xfb, go_1_16 = 0xfa, go_1_18 = 0xf0, go_1_20 = 0xf1 };

std::uint64_t next_varint(ByteView bytes, std::uint64_t& position) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 32; shift += 7) {
    const std::uint64_t byte = number_in(bytes, position++, 1);
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return number;
}

}  // namespace

GoTable::GoTable(const ElfFile& elf) : is_big_endian_(elf.is_big_endian()) {
  const std::uint64_t text = elf.section(".text").value_or(AddressRange{}).begin;
  if (read(elf.contents_of(".gopclntab"), text)) return;

  // Linkers other than Go's own merge the section with others, and a file may have no sections.
  // Then the table is searched for, if the file has Go's build information or note.
  const std::string_view all = text_of(elf.bytes());
  const std::string_view note(is_big_endian_ ? "\0\0\0\4Go\0\0" : "\4\0\0\0Go\0\0", 8);
  constexpr std::size_t notes_end = 4096;
  if (elf.contents_of(".go.buildinfo").empty() &&
      all.substr(0, notes_end).find(note) == std::string_view::npos) {
    return;
  }
  for (std::size_t at = all.find(table_mark, 1); at != std::string_view::npos;
       at = all.find(table_mark, at + 1)) {
    const ByteView table = elf.bytes().subspan(is_big_endian_ ? at : at - 1);
    if (number_in(table, 4, 2) == 0 && read(table, text)) return;
  }
}

bool GoTable::read(ByteView table, std::uint64_t text) {
  const auto number = [&](std::uint64_t at, std::size_t size) {
    return number_in(table, at, size, is_big_endian_);
  };
  const std::uint64_t version = number(0, 4) & 0xff;
  const std::uint64_t word = number(word_size_at, 1);
  const bool has_offsets = version == go_1_18 || version == go_1_20;
  if ((word != 4 && word != 8) || (!has_offsets && version != go_1_2 && version != go_1_16)) {
    return false;
  }
  const auto field = [&](std::size_t index) { return number(8 + index * word, word); };
  const auto part = [&](std::size_t index) {
    return version == go_1_2 ? 0 : field(index + (has_offsets ? 1 : 0));
  };
  const std::uint64_t count = field(0);
  const std::uint64_t names = part(2);
  const std::uint64_t values = part(5);
  const std::uint64_t records = part(6);
  const std::uint64_t index = version == go_1_2 ? 8 + word : records;
  // Since Go 1.18, a function's address is 4 bytes from the start of the code.
  const std::uint64_t size = has_offsets ? 4 : word;
  const std::uint64_t base = !has_offsets ? 0 : field(2) != 0 ? field(2) : text;
  if (count == 0 || count > table.size() / (2 * size)) return false;

  std::vector<Function> functions;
  for (std::uint64_t at = index; functions.size() < count; at += 2 * size) {
    const std::uint64_t begin = number(at, size);
    const std::uint64_t end = number(at + 2 * size, size);
    const std::uint64_t record = records + number(at + size, size);
    if (end < begin || record >= table.size()) return false;
    functions.push_back({string_in(table, names + number(record + size, 4)), base + begin,
                         base + end, values + number(record + size + 12, 4)});
  }
  if (std::ranges::find(functions, "runtime.goexit", &Function::name) == functions.end()) {
    return false;
  }
  table_ = table;
  functions_ = std::move(functions);
  return true;
}

const GoTable::Function* GoTable::function_at(std::uint64_t address) const {
  const auto found = std::ranges::upper_bound(functions_, address, {}, &Function::end);
  return found != functions_.end() && found->begin <= address ? &*found : nullptr;
}

// The list has pairs: the change of the value, with its sign in the lowest bit, and the number of
// instructions for which the value then holds.
std::optional<std::int64_t> GoTable::frame_size(const Function& function,
                                                std::uint64_t address) const {
  std::int64_t size = -1;
  std::uint64_t position = function.frame_sizes;
  for (std::uint64_t end = function.begin; end <= address;) {
    const auto change = static_cast<std::int64_t>(next_varint(table_, position));
    if (change == 0) return std::nullopt;
    size += (change & 1) != 0 ? ~(change >> 1) : change >> 1;
    end += next_varint(table_, position) * number_in(table_, instruction_size_at, 1);
  }
  return size;
}

}  // namespace braid::binary
