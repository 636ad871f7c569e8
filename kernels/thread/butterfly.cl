// The radix-2 butterflies whose twiddles are constants.

// By table, because LLVM turns the plain shifts into an intrinsic that Oclgrind cannot run.
FUNCTION int reverse_four_bits(int value) { return (int)(0xF7B3D591E6A2C480UL >> 4 * (value & 15)) & 15; }

// Of a value of up to 12 bits.
FUNCTION int reverse_bits(int value, int count) {
  return (reverse_four_bits(value) << 8 | reverse_four_bits(value >> 4) << 4 |
          reverse_four_bits(value >> 8)) >>
         (12 - count);
}

FUNCTION void sum_and_difference(Element a, Element b, Element* sum, Element* difference) {
  *sum = add(a, b);
  *difference = subtract(a, b);
}

// In a forward transform of up to 32 points from the top bit down, where the bits above are `done`.
FUNCTION void constant_butterfly(Element* a, Element* b, int done) {
  const bool turned = done & 1;
  if (done < 2) {
    sum_and_difference(*a, turned ? quarter_turn(*b) : *b, a, b);
  } else {
    const Element root = twiddle(reverse_four_bits(done & ~1));
    butterfly(a, b, turned ? quarter_turn(root) : root);
  }
}
