// One program holds the group FFT three times: for rows or planes, for strips along y, and for strips along
// z. Each name that belongs to one of them gets the suffix PASS, and the host defines the constants for every
// suffix.
// Takes: PITCH_*, ROOTS_PITCH_*, TRANSFORM_X_*, TRANSFORM_Y_*, X_BITS_*, Y_BITS_*.

#define OF_PASS(name) JOIN(name, PASS)

#define X_BITS OF_PASS(X_BITS_)
#define Y_BITS OF_PASS(Y_BITS_)
#define TRANSFORM_X OF_PASS(TRANSFORM_X_)
#define TRANSFORM_Y OF_PASS(TRANSFORM_Y_)
#define ROOTS_PITCH OF_PASS(ROOTS_PITCH_)
#define PITCH OF_PASS(PITCH_)
#define low_bits OF_PASS(low_bits_)
#define lowest_held_bit OF_PASS(lowest_held_bit_)
#define thread_position OF_PASS(thread_position_)
#define value_position OF_PASS(value_position_)
#define row_of OF_PASS(row_of_)
#define column_of OF_PASS(column_of_)
#define padded OF_PASS(padded_)
#define own_slots OF_PASS(own_slots_)
#define slot_of OF_PASS(slot_of_)
#define synchronize_exchange OF_PASS(synchronize_exchange_)
#define start_in_turn OF_PASS(start_in_turn_)
#define receive_in_turn OF_PASS(receive_in_turn_)
#define exchange OF_PASS(exchange_)
#define reverse_four_bits OF_PASS(reverse_four_bits_)
#define reverse_bits OF_PASS(reverse_bits_)
#define sum_and_difference OF_PASS(sum_and_difference_)
#define constant_butterfly OF_PASS(constant_butterfly_)
#define forward_level OF_PASS(forward_level_)
#define inverse_level OF_PASS(inverse_level_)
#define forward_step OF_PASS(forward_step_)
#define inverse_step OF_PASS(inverse_step_)
#define forward_fft OF_PASS(forward_fft_)
#define inverse_fft OF_PASS(inverse_fft_)
#define forward_lines forward_fft
#define inverse_lines inverse_fft
#define store_spectrum OF_PASS(store_spectrum_)
#define multiply_by_spectrum OF_PASS(multiply_by_spectrum_)
#define transform_strip OF_PASS(transform_strip_)
