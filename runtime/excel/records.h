/* The records of an .xls workbook (BIFF8), and the strings in them. */
#ifndef ETL_EXCEL_RECORDS_H
#define ETL_EXCEL_RECORDS_H

#include "runtime/excel/compound.h"

/* The stream is padded, so the fixed fields of a record that is too short can be loaded. */
typedef struct {
    uint32_t type;
    const char *at; /* what has not been taken of its body */
    const char *end;
    const char *stream_end;
} EtlRecord;

/* A place before the record at `offset`, which is within the stream. */
EtlRecord etl_records_from(const EtlBuffer *stream, size_t offset);

/* False if the stream has no whole record more. */
bool etl_next_record(EtlRecord *record);

ETL_LOCAL size_t etl_record_size(const EtlRecord *record)
{
    return (size_t)(record->end - record->at);
}

/* Adds to `texts`, as UTF-8, the string that starts `offset` bytes on with a length of
 * `length_size` bytes. It moves past it, into any records that continue this one. */
bool etl_take_string(EtlRecord *record, size_t offset, size_t length_size, EtlBuffer *texts,
                     EtlBlame blame);

bool etl_blame_record(EtlBlame blame);

#endif
