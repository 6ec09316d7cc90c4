/* A query read a page at a time, in whichever way its database keeps memory bounded. */
#ifndef ETL_DB_READING_H
#define ETL_DB_READING_H

#include "runtime/db/database.h"

typedef struct {
    EtlDatabase *database;
    EtlAnswer first; /* the columns, and the rows that came with them */
    bool streams;
    bool is_done;
    const char *cursor; /* or NULL */
    int64_t rows;       /* fetched from it so far */
    int64_t page_rows;
} EtlReading;

/* Whatever it returns, the reading must be ended. The parameters must outlive it. */
bool etl_start_reading(EtlReading *reading, EtlDatabase *database, const char *sql,
                       EtlRows parameters);
static inline bool etl_has_pages(const EtlReading *reading)
{
    return !reading->is_done || reading->first.text.length > 0;
}
/* Replaces the page's rows. They may be none. */
bool etl_read_page(EtlReading *reading, EtlAnswer *page);
void etl_end_reading(EtlReading *reading);

#endif
