// Moves an Element that will not be needed again soon, so that the caches drop it before anything else.

#if defined(__CUDACC_RTC__) || defined(ON_NVIDIA)

#define STREAMING_ACCESS(Type, suffix, constraint)                                                         \
  FUNCTION void load_parts(GLOBAL const void* place, Type* x, Type* y) {                                   \
    asm volatile("ld.global.cs.v2." suffix " {%0, %1}, [%2];"                                              \
                 : "=" constraint(*x), "=" constraint(*y)                                                  \
                 : "l"(place));                                                                            \
  }                                                                                                        \
  FUNCTION void store_parts(GLOBAL void* place, Type x, Type y) {                                          \
    asm volatile("st.global.cs.v2." suffix " [%2], {%0, %1};" ::constraint(x), constraint(y), "l"(place)); \
  }

STREAMING_ACCESS(float, "f32", "f")
STREAMING_ACCESS(double, "f64", "d")

FUNCTION Element load_streaming(GLOBAL const Element* place) {
  Part x, y;
  load_parts(place, &x, &y);
  return make_element(x, y);
}

FUNCTION void store_streaming(GLOBAL Element* place, Element value) { store_parts(place, value.x, value.y); }

#else

FUNCTION Element load_streaming(GLOBAL const Element* place) { return *place; }
FUNCTION void store_streaming(GLOBAL Element* place, Element value) { *place = value; }

#endif
