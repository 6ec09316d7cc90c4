/* One .xlsx file that is being written. Every other part goes first, then the sheet up to its last
 * row; the new rows follow, and then the rest of the sheet. */
#ifndef ETL_EXCEL_WRITER_H
#define ETL_EXCEL_WRITER_H

#include "runtime/abi/plan.h"
#include "runtime/excel/cells.h"
#include "runtime/excel/markup.h"
#include "runtime/excel/zip_writer.h"

#define ETL_SCHEMAS "http://schemas.openxmlformats.org/"
#define ETL_RELATIONS ETL_SCHEMAS "officeDocument/2006/relationships"
#define ETL_CONTENT_TYPE(type) \
    "application/vnd.openxmlformats-officedocument.spreadsheetml." type "+xml"

/* It starts zeroed, but for its archive and its blame. */
typedef struct {
    EtlZipWriter *zip;
    EtlBlame blame;
    EtlBuffer xml;  /* on its way to the archive */
    EtlBuffer tail; /* the sheet from the end of its rows */
    char prefix[ETL_PREFIX_SIZE];
    uint32_t first_style;
    uint32_t last_row;
    bool is_1904;
} EtlSheetWriter;

/* Starts a new workbook with one sheet. */
bool etl_start_new(EtlSheetWriter *writer, EtlText sheet, const EtlEndpoint *sink);

/* Starts with a copy of a workbook, and adds the sheet if it has none of that name. An empty
 * `sheet` stands for its first. */
bool etl_start_copy(EtlSheetWriter *writer, const char *path, EtlText sheet,
                    const EtlEndpoint *sink);

/* Ends the part before, and writes the `start` of another. */
bool etl_begin_part(EtlSheetWriter *writer, const char *name, const char *start);
bool etl_begin_sheet(EtlSheetWriter *writer, const char *part, const EtlEndpoint *sink);

/* Writes a <sheet> tag, or refuses the name. `relationship` is the id of that to its part. */
bool etl_write_sheet_tag(EtlSheetWriter *writer, EtlText name, uint32_t id,
                         const char *relationship);

/* Writes `styles` as the open member, with the sink's own styles added unless it has them. */
bool etl_write_styles(EtlSheetWriter *writer, EtlBuffer *styles, EtlBlame origin);
bool etl_blame_styles(EtlBlame origin);

/* Writes the row that starts `entries`, and moves past it. */
bool etl_write_row(EtlSheetWriter *writer, EtlText *entries);

/* Passes on what `xml` holds, and then `bytes`. */
bool etl_write_bytes(EtlSheetWriter *writer, EtlText bytes);

/* Adds to `xml`, giving each tag the writer's prefix. */
__attribute__((format(printf, 2, 3))) bool etl_add_tags(EtlSheetWriter *writer, const char *format,
                                                        ...);

/* Writes text as XML, in at most ETL_ESCAPE_SIZE bytes for each of its own. */
enum { ETL_ESCAPE_SIZE = 7 };
char *etl_put_escaped(char *cursor, EtlText text);

#endif
