// The input, read by plain loads.

#define SOURCE GLOBAL const Input* RESTRICT

// Names one element, and moves by adding elements to it.
typedef GLOBAL const Input* Cursor;

FUNCTION Cursor cursor_at(SOURCE source, Index offset) { return source + offset; }
FUNCTION Input read_stored(SOURCE source, Cursor cursor) { return *cursor; }
FUNCTION void read_if(bool is_wanted, SOURCE source, Cursor cursor, Input* stored) {
  if (is_wanted) *stored = *cursor;
}
FUNCTION bool starts_a_quad(Cursor cursor) { return (size_t)cursor % sizeof(InputQuad) == 0; }
FUNCTION InputQuad read_quad(SOURCE source, Cursor cursor) { return *(GLOBAL const InputQuad*)cursor; }
