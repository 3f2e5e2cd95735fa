#include <braid/binary/elf/exports.hpp>

#include <algorithm>
#include <cstddef>
#include <map>

namespace braid::binary {
namespace {

constexpr std::uint64_t hidden_version = 0x8000;

std::string_view dynamic_string(const ElfFile& file, std::uint64_t position) {
  return string_in(file.bytes_at(file.dynamic_value(DT_STRTAB)), position);
}

// By their numbers. The first stands for the file itself, and is left out.
std::map<std::uint64_t, std::string_view> versions_of(const ElfFile& file) {
  std::map<std::uint64_t, std::string_view> names;
  for (std::uint64_t entry = file.dynamic_value(DT_VERDEF); entry != 0;) {
    const std::uint64_t number = file.number_at(entry + offsetof(Elf64_Verdef, vd_ndx), 2);
    const std::uint64_t name = entry + file.number_at(entry + offsetof(Elf64_Verdef, vd_aux), 4);
    if (number > VER_NDX_GLOBAL) names[number] = dynamic_string(file, file.number_at(name, 4));
    const std::uint64_t step = file.number_at(entry + offsetof(Elf64_Verdef, vd_next), 4);
    entry = entry + step > entry ? entry + step : 0;
  }
  return names;
}

template <typename Entry>
std::vector<Export> read_exports(const ElfFile& file) {
  const std::uint64_t table = file.dynamic_value(DT_SYMTAB);
  const std::uint64_t version_table = file.dynamic_value(DT_VERSYM);
  const ByteView names = file.bytes_at(file.dynamic_value(DT_STRTAB));
  const std::uint64_t count =
      std::min(count_dynamic_symbols(file), file.bytes_at(table).size() / sizeof(Entry));
  std::map<std::uint64_t, std::string_view> versions = versions_of(file);
  std::vector<Export> exports;
  for (std::uint64_t index = 1; index < count; ++index) {
    const std::uint64_t entry = table + index * sizeof(Entry);
    const std::uint64_t info = file.number_at(entry + offsetof(Entry, st_info), 1);
    const std::uint64_t section = file.number_at(entry + offsetof(Entry, st_shndx), 2);
    const std::uint64_t version =
        version_table != 0 ? file.number_at(version_table + 2 * index, 2) : VER_NDX_GLOBAL;
    if (section == SHN_UNDEF || section == SHN_ABS || info >> 4 == STB_LOCAL ||
        (version & hidden_version) != 0) {
      continue;
    }
    // An assembler gives a function no type unless it is told to.
    const std::uint64_t type = ELF64_ST_TYPE(info);
    const bool is_function =
        type == STT_FUNC || type == STT_GNU_IFUNC ||
        (type == STT_NOTYPE && file.code_at(file.word_at(entry + offsetof(Entry, st_value))));
    exports.push_back({string_in(names, file.number_at(entry, 4)), versions[version], is_function});
  }
  return exports;
}

}  // namespace

// Only the hash table says how many symbols there are. In GNU's, the last chain ends with them.
std::uint64_t count_dynamic_symbols(const ElfFile& file) {
  const auto at = [&](std::uint64_t address) { return file.number_at(address, 4); };
  if (const std::uint64_t table = file.dynamic_value(DT_HASH)) return at(table + 4);
  const std::uint64_t table = file.dynamic_value(DT_GNU_HASH);
  if (table == 0)
    return file.header().e_machine == EM_MIPS ? file.dynamic_value(DT_MIPS_SYMTABNO) : 0;
  const std::uint64_t first_hashed = at(table + 4);
  const std::uint64_t buckets = table + 16 + at(table + 8) * file.word_size();
  const std::uint64_t chains = buckets + std::min(4 * at(table), file.bytes_at(buckets).size());
  std::uint64_t last = 0;
  for (std::uint64_t bucket = buckets; bucket < chains; bucket += 4)
    last = std::max(last, at(bucket));
  if (last < first_hashed) return 0;
  std::uint64_t link = chains + 4 * (last - first_hashed);
  for (; !file.bytes_at(link).empty() && at(link) % 2 == 0; link += 4) ++last;
  return last + 1;
}

std::vector<Export> exports_of(const ElfFile& file) {
  return file.word_size() == 8 ? read_exports<Elf64_Sym>(file) : read_exports<Elf32_Sym>(file);
}

std::vector<std::string_view> dynamic_strings(const ElfFile& file, std::uint64_t tag) {
  const Segment* dynamic = file.segment(PT_DYNAMIC);
  if (dynamic == nullptr) return {};
  const std::uint64_t word = file.word_size();
  std::vector<std::string_view> strings;
  for (std::uint64_t at = dynamic->in_file.begin; file.word_at(at) != DT_NULL; at += 2 * word) {
    if (file.word_at(at) == tag) strings.push_back(dynamic_string(file, file.word_at(at + word)));
  }
  return strings;
}

}  // namespace braid::binary
