/* Measures decoded text as its file does, so that fixed-width positions keep their meaning. */
#ifndef ETL_FORMAT_RULER_H
#define ETL_FORMAT_RULER_H

#include "runtime/abi/value.h"

typedef struct EtlRuler EtlRuler;

/* Counts bytes of `encoding`, or characters if it is NULL. NULL if memory runs out. Threads may
 * share a ruler. Where one is asked for, NULL counts bytes of UTF-8. */
EtlRuler *etl_ruler_new(const char *encoding);
void etl_ruler_free(EtlRuler *ruler);

/* Moves over `*width` units of padded text, or all of it. What is left of the width is 0, more if
 * the text ran out, or less if the last character reached past it. Returns the bytes moved over. */
size_t etl_ruler_advance(EtlRuler *ruler, EtlText text, int64_t *width);

/* The width of all of padded text, or -1 if the encoding lacks one of its characters. */
int64_t etl_ruler_measure(EtlRuler *ruler, EtlText text);

#endif
