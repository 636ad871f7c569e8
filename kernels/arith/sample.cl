// Any sample of the extended input, converted.
FUNCTION Real load_sample(SOURCE source, Place place, Real fill) {
  Input stored = 0;
  if (place.mark >= 0) stored = read_stored(source, cursor_at(source, place.offset));
  return place.mark >= 0 ? to_real(stored) : value_outside(place, fill);
}

// NaN, infinite, or so large that a transform would overflow or drown its neighbours.
FUNCTION bool is_exceptional(Real value) { return !(fabs(value) < (Real)0x1p60f); }
