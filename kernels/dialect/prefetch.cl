// Asks for the 64 bytes around an address in the last-level cache, and does not wait. OpenCL does nothing.
FUNCTION void prefetch_line(GLOBAL const void* address) {
#ifdef __CUDACC_RTC__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}
