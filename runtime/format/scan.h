/* The vector passes over a block of text. Each program holds a copy, built for its CPU. */
#ifndef ETL_FORMAT_SCAN_H
#define ETL_FORMAT_SCAN_H

#include "runtime/abi/value.h"

enum { ETL_SCAN_STEP = 64 };

/* For each byte, the places of its set bits. */
typedef struct {
    uint8_t of[256][8];
} EtlBitPlaces;

void etl_bit_places_fill(EtlBitPlaces *places);

/* Finds the marks of a block: its separators, CRs and LFs outside quotes. */
typedef struct {
    EtlText text;   /* padded; it starts a record */
    char separator; /* LF if there is none */
    char quote;
    const EtlBitPlaces *places;
    int32_t *marks; /* room for text.length + ETL_SCAN_STEP */

    /* In: whether to expect quotes or CRs, which a faster loop cannot handle. Out: whether there
     * were any. */
    bool is_intricate;

    size_t mark_count;
    size_t line_feeds; /* among the marks */
    size_t carriage_returns;
    bool is_ascii;
    bool has_stray_quotes; /* if so, the marks mean nothing */
    bool has_doubled_quotes;
    bool has_quoted_line_ends;
} EtlScan;

void etl_scan(void *scan);

/* `data` is padded. */
bool etl_is_utf8(const char *data, size_t length);

/* Counts each LF, CRLF or CR in padded text. */
int64_t etl_count_line_ends(EtlText text);

/* Just past the first LF, CRLF or CR in padded text, or NULL. */
const char *etl_after_line(EtlText text);
/* The same, and also gives the line without its end. */
const char *etl_take_line(EtlText text, EtlText *line);

#endif
