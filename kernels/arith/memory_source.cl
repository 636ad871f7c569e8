// The input, read by plain loads.

#define SOURCE GLOBAL const Input* RESTRICT

FUNCTION Input read_stored(SOURCE source, Index first, int offset) { return (source + first)[offset]; }

FUNCTION bool starts_a_quad(SOURCE source, Index first) { return (size_t)(source + first) % sizeof(InputQuad) == 0; }

FUNCTION InputQuad read_quad(SOURCE source, Index first, int offset) {
  return *(GLOBAL const InputQuad*)(source + first + offset);
}
