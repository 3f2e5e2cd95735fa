/* Replacing the guest's program within one emulator. */
#ifndef BRAID_BRIDGE_PROGRAMS_H
#define BRAID_BRIDGE_PROGRAMS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A system call that has set the registers itself returns this. */
extern const int64_t bridge_no_result;

/* False if QEMU holds something of this program's that cannot be taken from it. */
bool bridge_can_replace_program(void);

/* Loads a program, as QEMU does at its start, once the guest has no mappings. It takes over `fd`.
 * Signals lose their handlers, but stay ignored or blocked. It exits if the program is corrupt. */
void bridge_load_program(int fd, const char* path, char* const* arguments,
                         char* const* environment);

/* A code space is a set of translations. Blocks are made in the current one, and found only there,
 * so programs that have the same addresses can all stay translated. The first program's is 0. */
void bridge_set_code_space(uint8_t space);

/* These only change QEMU's record of the pages. The second makes them readable and executable. */
void bridge_set_page_flags(uint64_t start, uint64_t size, int flags);
void bridge_mark_as_code(uint64_t start, uint64_t size);

/* The heap is empty while the program break is at its start. Setting the break maps nothing. */
uint64_t bridge_heap_start(void);
void bridge_set_program_break(uint64_t address);

/* Within the bridge. The first precedes the first load, and the second follows every load. */
void bridge_keep_reset_state(void);
void bridge_finish_loading(void);

#ifdef __cplusplus
}
#endif

#endif
