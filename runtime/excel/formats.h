/* Which of a workbook's styles show a number as a date or a time. */
#ifndef ETL_EXCEL_FORMATS_H
#define ETL_EXCEL_FORMATS_H

#include "runtime/excel/grid.h"

/* A zeroed table is empty. */
typedef struct {
    EtlBuffer defined; /* by a format's id: its kind plus one, or 0 if it is built in */
    EtlBuffer styles;  /* by a style's index: its kind */
} EtlFormats;

/* Formats come before the styles that use them. Both are false if memory runs out. */
bool etl_formats_define(EtlFormats *formats, uint32_t id, EtlText code);
bool etl_formats_add_style(EtlFormats *formats, uint32_t id);

ETL_LOCAL EtlCellKind etl_style_kind(const EtlFormats *formats, size_t style)
{
    return style < formats->styles.length ? (EtlCellKind)formats->styles.data[style]
                                          : ETL_CELL_NUMBER;
}

void etl_formats_free(EtlFormats *formats);

#endif
