// All that --call needs to know of a CPU: its loaders, a few numbers, and eight short sequences of
// instructions.
//
// The instructions use two registers. The "scratch" register is one that carries no argument. The
// "result" register is the one in which a function returns a word.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::library {

// Bytes for one CPU, in its byte order.
struct Encoder {
  unsigned word_size;
  bool is_big_endian;
  Bytes bytes{};

  void put(std::size_t size, std::initializer_list<std::uint64_t> numbers);
  void words(std::initializer_list<std::uint64_t> numbers) { put(word_size, numbers); }
  void append(ByteView more) { bytes.insert(bytes.end(), more.begin(), more.end()); }
  void align(std::size_t unit) { bytes.resize((bytes.size() + unit - 1) / unit * unit); }
};

struct Instructions {
  // Puts the address of the stack's second word in result, which at a program's entry is argv. Then
  // aligns the stack, and makes room there for the arguments of any call, and for the next word.
  void (*enter)(Encoder& code);
  void (*set)(Encoder& code, std::uint64_t number);  // scratch = number
  void (*load)(Encoder& code);                       // scratch = *scratch
  void (*keep)(Encoder& code);                       // result = scratch
  void (*store)(Encoder& code);                      // *scratch = result
  void (*pass)(Encoder& code, unsigned index);       // That argument of the next call = scratch
  // result = scratch(...), with a copy of scratch in the stack's word `callee_word_of_stub`.
  void (*call)(Encoder& code);
  // Skips the next `size` bytes if scratch is zero, or else if it is not.
  void (*skip)(Encoder& code, bool if_zero, std::uint64_t size);
};

struct Cpu {
  std::uint16_t machine;  // In an ELF header.
  unsigned word_size;
  bool is_big_endian;
  std::uint32_t flags;  // Those that the header must have.
  std::string_view glibc_loader;
  std::string_view musl_name;  // As in /lib/ld-musl-NAME.so.1.
  std::uint32_t relocation;    // The type that sets a word to a symbol's address.
  std::int64_t lseek;          // The system call's number.
  const Instructions& instructions;
};

// Null if there is no emulator for the file's CPU.
[[nodiscard]] const Cpu* cpu_for_calls(const binary::ElfFile& file);

}  // namespace braid::library
