/* The constants of Linux whose values depend on the CPU. The runtime knows only the host's values.
 * The bridge converts the arguments and the result of each system call, and the runtime converts
 * what it loads from the guest's memory or stores there. */
#ifndef BRAID_BRIDGE_CONSTANTS_H
#define BRAID_BRIDGE_CONSTANTS_H

#include "abi.h"

#ifdef __cplusplus
extern "C" {
#endif

enum BridgeConstants {
  bridge_errors,
  bridge_signals,
  bridge_signal_bits, /* The first word of a set of signals. */
  bridge_signal_codes,
  bridge_mask_changes,
  bridge_open_flags,
  bridge_fcntl_commands,
  bridge_ioctl_requests,
  bridge_map_flags,
  bridge_resources,
  bridge_socket_types,
  bridge_socket_flags,
  bridge_socket_levels,
  bridge_socket_options, /* Those of SOL_SOCKET. */
};

/* Each undoes the other, for any value. So a call is made exactly as containment has seen it. */
int bridge_for_host(enum BridgeConstants kind, int value);
int bridge_for_guest(enum BridgeConstants kind, int value);

/* Within the bridge. `call` has the host's number. */
enum BridgeSide { bridge_guest, bridge_host };
void bridge_convert_arguments(struct BridgeSyscall* call, enum BridgeSide to);
int64_t bridge_convert_result(const struct BridgeSyscall* call, int64_t result, enum BridgeSide to);

#ifdef __cplusplus
}
#endif

#endif
