/* The source of whole lines. */
#include "runtime/format/index.h"

#include <stdlib.h>

static bool begin_lines(void *settings, EtlTextFile *file, EtlHead *head, EtlError *error)
{
    (void)settings, (void)file, (void)head, (void)error;
    return true;
}

static bool rewrite_lines(bool skips_empty, EtlTextBlock *block, EtlPiece *piece)
{
    EtlRewrite rewrite;
    etl_rewrite_start(block, piece, 1, &rewrite);
    EtlText rest = block->text;
    EtlText line;
    for (const char *next;
         etl_skip_filtered(block, piece, &rest) && (next = etl_take_line(rest, &line));
         rest = etl_span(next, etl_end(rest))) {
        if (skips_empty && line.length == 0) {
            piece->skipped++;
            continue;
        }
        if (!etl_rewrite_begin(block, &rewrite, line.length))
            return false;
        etl_rewrite_text(&rewrite, line, false);
        if (!etl_rewrite_end(block, piece, &rewrite, line))
            return false;
    }
    block->consumed = (size_t)(rest.data - block->text.data);
    return true;
}

static bool index_lines(const void *settings, EtlTextBlock *block, EtlPiece *piece)
{
    static const uint32_t map[] = {0};
    (void)settings;
    bool skips_empty = etl_option_switch(block->options, ETL_OPTION_SKIP_EMPTY, false);
    piece->fields.map = map;
    size_t count;
    return (!skips_empty && etl_index_in_place(block, piece, '\n', ETL_NO_QUOTE, &count)) ||
           rewrite_lines(skips_empty, block, piece);
}

static void *open_lines(const EtlOpening *opening, EtlError *error)
{
    static const EtlTextFormat format = {begin_lines, index_lines, free};
    return etl_text_source_open(opening, &format, malloc(1), error);
}

const EtlSourceType etl_lines_source = ETL_TEXT_SOURCE(open_lines);
