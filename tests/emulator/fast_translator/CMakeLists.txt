braid_target_group(fast_targets FROM targets TO fast FLAGS -O1 -D_GNU_SOURCE)
braid_target(sequences x86_64 sequences.c -mavx)
braid_target(manners x86_64 manners.c -pthread)

braid_test(
  fast_translator
  SOURCES *.cpp
  LIBRARIES braid_test_emulation braid_qemu_decoder
  NEEDS braid-qemu-x86_64 fast_targets)
