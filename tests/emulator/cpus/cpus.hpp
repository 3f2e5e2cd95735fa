// The programs under test for other CPUs (tests/targets/cross).
#pragma once

#include <algorithm>

#include <boost/crc.hpp>
#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::test {

// MIPS is tested mostly in the byte order that differs from the host's.
inline const Words other_cpus = {"i386", "arm", "aarch64", "mips"};

inline std::string target(std::string cpu, std::string_view name) {
  return target(cpu.append("/").append(name));
}

inline Words command_on(const std::string& cpu, Challenge challenge) {
  challenge.command[0] = target(cpu, challenge.name);
  return challenge.command;
}

// Most challenges read their input as numbers, in the CPU's own byte order.
inline std::ptrdiff_t number_size(const Challenge& challenge) {
  const auto is_among = [&](const Words& names) {
    return std::ranges::count(names, challenge.name);
  };
  if (is_among({"bit_counts", "div_signed", "magic64"}) > 0) return 8;
  if (challenge.name == "field_sums") return 2;
  const Words in_words = {"crc32_stored",     "float_compare", "line_then_string", "linear",
                          "longer_input",     "magic32",       "monotonic",        "nested_ranges",
                          "repeated_compare", "sum_checksum",  "switch_table"};
  return challenge.group == "io" || is_among(in_words) > 0 ? 4 : 1;
}

inline void make_big_endian(Challenge& challenge) {
  std::string& bytes = challenge.solution;
  const std::ptrdiff_t size = number_size(challenge);
  const auto end = challenge.name == "line_then_string" ? bytes.begin() + size : bytes.end();
  for (auto at = bytes.begin() + (challenge.name == "stdin_fread" ? 3 : 0); end - at >= size;
       at += size) {
    std::reverse(at, at + size);
  }
  if (challenge.name != "crc32_stored") return;
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), 16);
  for (unsigned byte = 0; byte < 4; ++byte) {
    bytes[16 + byte] = static_cast<char>(crc.checksum() >> (24 - 8 * byte));
  }
}

// Those that compile for it, but for one that only takes long.
inline std::vector<Challenge> challenges_on(const std::string& cpu) {
  std::vector<Challenge> all = challenges();
  std::erase_if(all, [&](const Challenge& each) {
    return each.name == "slow_start" || !std::filesystem::exists(target(cpu, each.name));
  });
  REQUIRE(all.size() > 40);
  if (cpu == "mips") std::ranges::for_each(all, make_big_endian);
  return all;
}

// Whether the fuzzer finds a crash, from 64 zero bytes. `words` ends with "--" and the target.
inline bool finds_crash(std::string_view fuzzer, const Words& words) {
  const TempDir dir;
  const Finished campaign = run_command(
      Words{program(fuzzer), "-i", dir.write("zeros", std::string(64, '\0')), "-o", "out",
            "--no-affinity", "--seed", "1", "--until-crash", "--execs", "20000"} +
          words,
      dir.path());
  return campaign.status == 0 && !files_in(dir / "out/crashes").empty();
}

}  // namespace braid::test
