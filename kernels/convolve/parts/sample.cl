// Any sample of the extended input, converted.
FUNCTION Real load_sample(SOURCE source, Place place, Real fill) {
  Input stored = 0;
  if (place.mark >= 0) stored = read_stored(source, cursor_at(source, place.offset));
  return place.mark >= 0 ? to_real(stored) : value_outside(place, fill);
}

// A sum over the samples that are not NaN, rescaled from the weight of their taps to that of all.
FUNCTION Real interpolated(Real sum, Real weight, Real tap_sum) {
  return weight != 0 ? sum / weight * tap_sum : (Real)NAN;
}
