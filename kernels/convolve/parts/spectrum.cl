// The kernel's spectrum is made by the very code that transforms the image, and is stored as the threads hold
// it. So its order is always the right one, and reading it is coalesced.

// Conjugated, which turns the product into a correlation whose valid outputs come first.
FUNCTION void store_spectrum(const Element* values, GLOBAL Element* spectrum, uint tile) {
  GLOBAL Element* const own = spectrum + (Index)tile * TILE_POINTS + thread_index();
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) own[i * THREADS] = conjugate(values[i]);
}

FUNCTION void multiply_by_spectrum(Element* values, GLOBAL const Element* RESTRICT spectrum, uint tile) {
  GLOBAL const Element* const own = spectrum + (Index)tile * TILE_POINTS + thread_index();
  UNROLLED_FOR (int i = 0; i < VALUES; ++i) values[i] = mul(values[i], own[i * THREADS]);
}
