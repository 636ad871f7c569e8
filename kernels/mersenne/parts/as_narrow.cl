// What follows is included for the narrow field.
#undef POINT
#undef VALUE
#undef FACTOR
#undef ROOTS_ARE_REAL
#define POINT Narrow
#define VALUE Narrow
#define FACTOR uint
#define ROOTS_ARE_REAL 1
