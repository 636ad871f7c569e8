// The forward DFT of ODD_PART values in one thread.
//
// Points j and n - j have the same cosines and opposite sines, and so have frequencies k and n - k.
FUNCTION void OF_STAGE(odd_dft_)(Element* values) {
  Element sums[ODD_PART / 2 + 1];
  Element differences[ODD_PART / 2 + 1];
  const Element first = values[0];
  UNROLLED_FOR (int j = 1; j <= ODD_PART / 2; ++j) {
    sum_and_difference(values[j], values[ODD_PART - j], sums + j, differences + j);
    values[0] = add(values[0], sums[j]);
  }
  UNROLLED_FOR (int k = 1; k <= ODD_PART / 2; ++k) {
    Element cosines = first;
    Element sines;
    UNROLLED_FOR (int j = 1; j <= ODD_PART / 2; ++j) {
      const Element root = odd_root(ODD_PART, j * k);
      cosines = scale_add(sums[j], root.x, cosines);
      sines = j == 1 ? scaled(differences[j], root.y) : scale_add(differences[j], root.y, sines);
    }
    sum_and_difference(cosines, quarter_turn(sines), values + k, values + (ODD_PART - k));
  }
}
