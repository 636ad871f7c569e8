// Takes: SKIPS_ZEROS.

// The host drops tiny taps and NaN as SciPy does, but it never sees a device's taps.
FUNCTION bool lies_outside(Real tap) { return SKIPS_ZEROS && !(fabs(tap) > 0x1p-52f); }
