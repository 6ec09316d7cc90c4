#include "runtime/format/scan.h"

#include "stdlib/unicode.h"

typedef uint8_t Places __attribute__((vector_size(8)));
typedef int32_t Offsets __attribute__((vector_size(32)));

/* One step of input. */
typedef struct {
    EtlVector low;
    EtlVector high;
} Step;

/* What one step tells the next, and what has been seen so far; all as masks. */
typedef struct {
    uint64_t inside;         /* all ones if the step ended inside quotes */
    uint64_t after_boundary; /* bit 0: the last byte was a mark or a quote */
    uint64_t after_closing;  /* bit 0: it closed quotes */
    uint64_t strays;
    uint64_t doubled;
    uint64_t quoted_line_ends;
    uint64_t intricacies;
} Quoting;

void etl_bit_places_fill(EtlBitPlaces *places)
{
    for (unsigned byte = 0; byte < ETL_COUNT(places->of); byte++) {
        unsigned bits = byte;
        for (size_t index = 0; index < sizeof *places->of; index++, bits &= bits - 1)
            places->of[byte][index] = bits ? (uint8_t)__builtin_ctz(bits) : 0;
    }
}

ETL_LOCAL uint64_t step_equal(Step step, char byte)
{
    return etl_bits_equal(step.low, byte) | (uint64_t)etl_bits_equal(step.high, byte) << ETL_LANES;
}

/* Bit n is the parity of bits 0 to n: set from an opening quote up to its closing one. */
ETL_LOCAL uint64_t running_parity(uint64_t bits)
{
    for (unsigned shift = 1; shift < ETL_SCAN_STEP; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* Returns the mask of what is inside quotes. Parity tells that only while every quote opens a
 * field, closes one or is doubled, so any other is noted. */
ETL_LOCAL uint64_t follow_quotes(Quoting *state, uint64_t quotes, uint64_t marks, uint64_t live)
{
    uint64_t inside = running_parity(quotes) ^ state->inside;
    uint64_t boundaries = marks | quotes;
    uint64_t opening = quotes & inside;
    uint64_t closing = quotes & ~inside;
    uint64_t after_closing = closing << 1 | state->after_closing;
    state->strays |= opening & ~(boundaries << 1 | state->after_boundary);
    state->strays |= after_closing & ~boundaries & live;
    state->doubled |= after_closing & quotes;
    state->inside = (uint64_t)((int64_t)inside >> 63);
    state->after_boundary = boundaries >> 63;
    state->after_closing = closing >> 63;
    return inside;
}

/* A table look-up for each eight bits has no branch, whatever their density. */
ETL_LOCAL int32_t *put_dense(int32_t *cursor, uint64_t marks, size_t at, const EtlBitPlaces *table)
{
    Offsets base = (Offsets){0} + (int32_t)at;
#pragma clang loop unroll(full)
    for (int part = 0; part < ETL_SCAN_STEP / 8; part++, marks >>= 8, base += 8) {
        Places places;
        memcpy(&places, table->of[(uint8_t)marks], sizeof places);
        Offsets offsets = base + __builtin_convertvector(places, Offsets);
        memcpy(cursor, &offsets, sizeof offsets);
        cursor += __builtin_popcount((uint8_t)marks);
    }
    return cursor;
}

ETL_LOCAL int32_t *put_sparse(int32_t *cursor, uint64_t marks, size_t at)
{
    int32_t *end = cursor + __builtin_popcountll(marks);
    do {
        for (int index = 0; index < 2; index++, marks &= marks - 1)
            *cursor++ = (int32_t)at + __builtin_ctzg(marks, ETL_SCAN_STEP);
    } while (ETL_UNLIKELY(marks));
    return end;
}

ETL_LOCAL void scan_steps(EtlScan *scan, bool is_intricate)
{
    const EtlScan given = *scan;
    Quoting state = {.after_boundary = 1};
    EtlVector all_bytes = {0};
    EtlHits intricacies = {0};
    int32_t *cursor = given.marks;
    size_t line_feed_count = 0;
    size_t return_count = 0;
    for (size_t at = 0; at < given.text.length; at += ETL_SCAN_STEP) {
        Step step = {etl_load(given.text.data + at), etl_load(given.text.data + at + ETL_LANES)};
        uint64_t live = UINT64_MAX;
        if (ETL_UNLIKELY(given.text.length - at < ETL_SCAN_STEP)) {
            live >>= ETL_SCAN_STEP - (given.text.length - at);
            step.low &= (EtlVector)etl_hits((uint32_t)live);
            step.high &= (EtlVector)etl_hits((uint32_t)(live >> ETL_LANES));
        }
        all_bytes |= step.low | step.high;
        uint64_t line_feeds = step_equal(step, '\n');
        uint64_t marks = (line_feeds | step_equal(step, given.separator)) & live;
        if (is_intricate) {
            uint64_t quotes = step_equal(step, given.quote);
            uint64_t returns = step_equal(step, '\r');
            uint64_t inside = follow_quotes(&state, quotes, marks | returns, live);
            state.intricacies |= quotes | returns;
            state.quoted_line_ends |= (line_feeds | returns) & inside;
            marks = (marks | returns) & ~inside;
            line_feeds &= ~inside;
            return_count += (size_t)__builtin_popcountll(returns & ~inside);
        } else {
            intricacies |= (step.low == etl_splat(given.quote)) | (step.low == '\r') |
                           (step.high == etl_splat(given.quote)) | (step.high == '\r');
        }
        line_feed_count += (size_t)__builtin_popcountll(line_feeds);
        cursor = given.separator == '\n' ? put_sparse(cursor, marks, at)
                                         : put_dense(cursor, marks, at, given.places);
    }
    scan->is_intricate = state.intricacies || etl_bits(intricacies);
    scan->mark_count = (size_t)(cursor - given.marks);
    scan->line_feeds = line_feed_count;
    scan->carriage_returns = return_count;
    scan->is_ascii = !etl_bits_beyond_ascii(all_bytes);
    scan->has_stray_quotes = state.strays != 0;
    scan->has_doubled_quotes = state.doubled != 0;
    scan->has_quoted_line_ends = state.quoted_line_ends != 0;
}

ETL_INLINE void etl_scan(void *scan)
{
    EtlScan *request = scan;
    if (!request->is_intricate)
        scan_steps(request, false);
    if (request->is_intricate)
        scan_steps(request, true);
}

/* The lanes that break a rule of UTF-8, judged by the three bytes before each. */
ETL_LOCAL EtlHits misfits(const char *at)
{
    EtlHits byte = (EtlHits)etl_load(at);
    EtlVector before = etl_load(at - 1);
    EtlHits must_continue =
        (before >= 0xc0) | (etl_load(at - 2) >= 0xe0) | (etl_load(at - 3) >= 0xf0);
    EtlHits is_no_lead = ((before & 0xfe) == 0xc0) | (before > 0xf4);
    /* After these four leads, a second byte is overlong, a surrogate or past U+10FFFF. */
    EtlHits is_below_a0 = byte < (int8_t)0xa0;
    EtlHits is_below_90 = byte < (int8_t)0x90;
    return (must_continue ^ (byte < (int8_t)0xc0)) | is_no_lead | ((before == 0xe0) & is_below_a0) |
           ((before == 0xed) & ~is_below_a0) | ((before == 0xf0) & is_below_90) |
           ((before == 0xf4) & ~is_below_90);
}

/* Marks which of up to 64 steps need a look, then looks at those: where other characters are rare,
 * that saves both the work and the mispredicted branches. */
ETL_LOCAL bool steps_are_utf8(const char *data, size_t count)
{
    uint64_t wanted = 0;
    for (size_t step = 0; step < count; step++) {
        const char *at = data + step * ETL_SCAN_STEP;
        EtlVector all_bytes = etl_load(at - 1) | etl_load(at) | etl_load(at + ETL_LANES);
        wanted |= (uint64_t)(etl_bits_beyond_ascii(all_bytes) != 0) << step;
    }
    EtlHits faults = {0};
    for (; wanted; wanted &= wanted - 1) {
        const char *at = data + (size_t)__builtin_ctzll(wanted) * ETL_SCAN_STEP;
        faults |= misfits(at) | misfits(at + ETL_LANES);
    }
    return !etl_bits(faults);
}

ETL_INLINE bool etl_is_utf8(const char *data, size_t length)
{
    enum { LOOK_BACK = 3, BATCH = 64 };
    if (length < (size_t)2 * ETL_SCAN_STEP)
        return etl_valid_length((EtlText){data, length}) == length;
    /* The first and last few bytes, which the vectors cannot judge, are checked one by one. */
    size_t at = etl_valid_length((EtlText){data, LOOK_BACK + ETL_CHARACTER_SIZE});
    if (at < LOOK_BACK)
        return false;
    for (size_t steps; (steps = etl_smaller((length - 1 - at) / ETL_SCAN_STEP, BATCH)) > 0;
         at += steps * ETL_SCAN_STEP)
        if (!steps_are_utf8(data + at, steps))
            return false;
    do
        at--;
    while (etl_is_continuation(data[at]));
    return etl_valid_length((EtlText){data + at, length - at}) == length - at;
}

/* Each lane counts its own hits, for as long as a byte can. */
int64_t etl_count_line_ends(EtlText text)
{
    int64_t count = 0;
    size_t at = 0;
    while (text.length - at > ETL_LANES) {
        EtlVector counts = {0};
        for (int step = 0; step < UINT8_MAX && text.length - at > ETL_LANES;
             step++, at += ETL_LANES) {
            EtlVector vector = etl_load(text.data + at);
            counts -= (EtlVector)((vector == '\n') |
                                  ((vector == '\r') & (etl_load(text.data + at + 1) != '\n')));
        }
        for (size_t lane = 0; lane < ETL_LANES; lane++)
            count += counts[lane];
    }
    for (; at < text.length; at++)
        count += text.data[at] == '\n' ||
                 (text.data[at] == '\r' && (at + 1 == text.length || text.data[at + 1] != '\n'));
    return count;
}

const char *etl_take_line(EtlText text, EtlText *line)
{
    for (size_t at = 0; at < text.length; at += ETL_LANES) {
        uint32_t ends =
            etl_line_end_bits(etl_load(text.data + at)) & etl_live_bits(text.length - at);
        if (ends) {
            const char *end = text.data + at + __builtin_ctz(ends);
            *line = etl_span(text.data, end);
            return end + 1 + (*end == '\r' && end + 1 < etl_end(text) && end[1] == '\n');
        }
    }
    return NULL;
}

const char *etl_after_line(EtlText text)
{
    return etl_take_line(text, &(EtlText){0});
}
