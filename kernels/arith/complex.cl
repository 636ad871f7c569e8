// Complex numbers as the elements of the group FFT.
// Takes: REAL_TYPE.

typedef REAL_TYPE Part;
typedef PAIR_OF(REAL_TYPE) Element;

FUNCTION Element make_element(Part x, Part y) {
  Element element;
  element.x = x;
  element.y = y;
  return element;
}

FUNCTION Element add(Element a, Element b) { return make_element(a.x + b.x, a.y + b.y); }
FUNCTION Element subtract(Element a, Element b) { return make_element(a.x - b.x, a.y - b.y); }
FUNCTION Element conjugate(Element a) { return make_element(a.x, -a.y); }

// Times the forward fourth root of unity, -i.
FUNCTION Element quarter_turn(Element a) { return make_element(a.y, -a.x); }

FUNCTION Element mul(Element a, Element b) {
  return make_element(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

// a b + c
FUNCTION Element mul_add(Element a, Element b, Element c) {
  return make_element(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

FUNCTION Element scaled(Element a, Part factor) { return make_element(a.x * factor, a.y * factor); }

// a factor + c
FUNCTION Element scale_add(Element a, Part factor, Element c) {
  return make_element(fma(a.x, factor, c.x), fma(a.y, factor, c.y));
}

// (a, b) becomes (a + w b, a - w b), in six fused operations: the difference is 2a minus the sum.
FUNCTION void butterfly(Element* a, Element* b, Element w) {
  const Element sum = mul_add(*b, w, *a);
  *b = make_element(fma((Part)2, a->x, -sum.x), fma((Part)2, a->y, -sum.y));
  *a = sum;
}

// cos(2 pi k / 32)
TABLE Part quadrant[9] = {1.0,
                          0.98078528040323044913,
                          0.92387953251128675613,
                          0.83146961230254523708,
                          0.70710678118654752440,
                          0.55557023301960222474,
                          0.38268343236508977173,
                          0.19509032201612826785,
                          0.0};

// The forward 32nd root of unity to a constant power below 8.
FUNCTION Element twiddle(int power) { return make_element(quadrant[power], -quadrant[8 - power]); }
