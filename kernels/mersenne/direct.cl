// Products modulo 2^p - 1 as they are written, in one group that keeps the residue in shared memory for many
// steps.
//
// Digit j of n starts at bit (p j + f) / n, where its place f is -p j modulo n. With p and n coprime, every
// place has one digit, and in the order of places a product is one of polynomials modulo y^n - 2. Two rounds
// of carries leave each digit within a thousandth of its range, so no carry has to travel far.
// Takes: MOST_WORDS.

typedef struct {
  int exponent, words;
  int step;  // A digit's place, less that of the next digit.
  int short_bits;
} Layout;

FUNCTION int place_of(int word, Layout layout) { return word * (layout.words - layout.step) % layout.words; }
FUNCTION int width_at(int place, Layout layout) { return layout.short_bits + (place < layout.step); }
FUNCTION long low_bits(long value, int width) { return value & ((1 << width) - 1); }

FUNCTION int place_before(int place, Layout layout) {
  return place + layout.step - (place + layout.step >= layout.words ? layout.words : 0);
}

// The digits backwards, and then again doubled, so that the partners of any run of digits are a run too.
FUNCTION void keep_partner(SHARED int* partners, int place, int digit, int words) {
  partners[words - 1 - place] = digit;
  partners[2 * words - 1 - place] = 2 * digit;
}

// A square takes each pair of different digits once.
FUNCTION long sum_at(int place, SHARED const int* digits, SHARED const int* partners, int words,
                     int is_square) {
  const int first = is_square ? (place + 1) / 2 : 0, last = is_square ? (place + words) / 2 : words - 1;
  partners += words - 1 - place;
  long sum = 0;
  for (int i = first; i <= last; ++i) sum += (long)digits[i] * partners[i];
  if (!is_square) return sum;
  const long low = place % 2 == 0 ? (long)digits[first] * partners[first] : 0;
  const long high = (place + words) % 2 == 0 ? (long)digits[last] * partners[last] : 0;
  return (sum - low) + (sum - high);
}

FUNCTION int carried(int place, SHARED const long* sums, Layout layout) {
  const int before = place_before(place, layout), earlier = place_before(before, layout);
  const int width = width_at(place, layout), width_before = width_at(before, layout);
  const long own = low_bits(sums[place], width) + (sums[before] >> width_before);
  const long previous = low_bits(sums[before], width_before) + (sums[earlier] >> width_at(earlier, layout));
  return (int)(low_bits(own, width) + (previous >> width_before));
}

// Squares `steps` times, or multiplies once. Unless the shift is negative, each step subtracts 2 at the
// doubled shift.
KERNEL faltung_mersenne_direct(GLOBAL int* target, GLOBAL const int* factor, Layout layout, int is_square,
                               int steps, int shift) {
  DECLARE_SHARED(long, sums);
  SHARED int* const digits = (SHARED int*)(sums + MOST_WORDS);
  SHARED int* const partners = digits + MOST_WORDS;
  const int thread = thread_index(), words = layout.words;
  for (int word = thread; word < words; word += THREADS) {
    digits[place_of(word, layout)] = target[word];
    keep_partner(partners, place_of(word, layout), factor[word], words);
  }
  synchronize_group();

  int own_shift = shift;
  for (int step = 0; step < steps; ++step) {
    int marked = -1, subtracted = 0;
    if (shift >= 0) {
      own_shift = 2 * own_shift % layout.exponent;
      const int bit = (own_shift + 1) % layout.exponent, word = bit * words / layout.exponent;
      marked = place_of(word, layout);
      subtracted = 1 << (bit - CEIL_DIV(layout.exponent * word, words));
    }
    for (int place = thread; place < words; place += THREADS)
      sums[place] = sum_at(place, digits, partners, words, is_square) - (place == marked ? subtracted : 0);
    synchronize_group();
    for (int place = thread; place < words; place += THREADS) {
      digits[place] = carried(place, sums, layout);
      keep_partner(partners, place, digits[place], words);
    }
    synchronize_group();
  }

  for (int word = thread; word < words; word += THREADS) target[word] = digits[place_of(word, layout)];
}
