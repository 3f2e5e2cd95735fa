// The bridge without QEMU. The test's own memory is the guest's, and its calls go to the kernel.
#include <unistd.h>

#include <braid/emulator/bridge/programs.h>
#include <braid/emulator/kernel/syscall_table.hpp>

using braid::runtime::Syscall;

namespace {

// The first page stands for memory that the guest has not mapped.
bool is_mapped(uint64_t address) { return address >= braid::runtime::page_size; }

}  // namespace

extern "C" {

const int64_t bridge_restart = -512;
const char bridge_cpu_name[] = "x86_64";
const unsigned bridge_word_size = 8;
const bool bridge_big_endian = false;
const BridgeLayout bridge_layout{};
const BridgeStructures bridge_structures{64, 4, 24, 24, UINT32_MAX};

int bridge_for_host(BridgeConstants /*kind*/, int value) { return value; }
int bridge_for_guest(BridgeConstants /*kind*/, int value) { return value; }

void* bridge_host_address(uint64_t address) { return reinterpret_cast<void*>(address); }
bool bridge_can_access(uint64_t address, uint64_t /*size*/, int /*protection*/) {
  return is_mapped(address);
}
uint64_t bridge_accessible(uint64_t address, uint64_t size, int /*protection*/) {
  return is_mapped(address) ? size : 0;
}
const char* bridge_string(uint64_t address) {
  return is_mapped(address) ? reinterpret_cast<const char*>(address) : Syscall::string_at(address);
}
bool bridge_put_stat(uint64_t address, const struct stat* status, bool /*narrow*/) {
  return braid::runtime::write_guest(address, braid::runtime::bytes_in(*status));
}

const char* bridge_syscall_name(int /*guest_number*/) { return "the call"; }

int64_t bridge_pass_on(BridgeSyscall call) {
  uint64_t* const args = call.args;
  for (const braid::runtime::PathArg& path : braid::runtime::look_up(call).entry.paths) {
    if (path.name == braid::runtime::no_arg) continue;
    args[path.name] = reinterpret_cast<uint64_t>(bridge_string(args[path.name]));
  }
  const long result = syscall(call.number, args[0], args[1], args[2], args[3], args[4], args[5]);
  return result < 0 ? -errno : result;
}

// There is no CPU, no translated code and no mapping to look after.
bool bridge_is_mapped(uint64_t /*address*/) { return false; }
void bridge_each_region(void* /*context*/, void (* /*visit*/)(void*, uint64_t, uint64_t, int)) {}
uint64_t bridge_program_break() { return 1; }
uint64_t bridge_heap_start() { return 0; }
void bridge_watch_comparisons(bool /*watch*/) {}
void bridge_watch_only(uint64_t /*site*/, bool /*calls*/) {}
void bridge_save_state() {}
void bridge_restore_state() {}
void bridge_refuel() {}
void bridge_free_deferred() {}
void bridge_note_eventfd(int /*fd*/) {}
void bridge_note_duplicate(int /*fd*/, int /*copy*/) {}
void bridge_note_closed(int /*fd*/) {}
void bridge_lock_memory() {}
void bridge_unlock_memory() {}

}  // extern "C"
