// What follows is included for the wide field.
#define POINT Wide
#define VALUE WideValue
#define FACTOR WidePart
#define ROOTS_ARE_REAL WIDE_ROOTS_ARE_REAL
