/* Streams of bytes to write. One may wrap another, which it then finishes and closes. A function
 * that wraps gives NULL if `inner` is NULL, and closes it on failure. */
#ifndef ETL_IO_WRITER_H
#define ETL_IO_WRITER_H

#include "runtime/io/target.h"

typedef struct EtlWriter EtlWriter;
struct EtlWriter {
    bool (*write)(EtlWriter *writer, EtlText bytes, EtlError *error);
    bool (*finish)(EtlWriter *writer, EtlError *error);
    void (*close)(EtlWriter *writer);
};

/* Finishing prepares the target; closing leaves it open. */
EtlWriter *etl_write_to_target(EtlTarget *target, EtlError *error);

/* Starts a program, whose arguments each end in a NUL, and writes to its standard input. Finishing
 * fails unless it succeeds. If the writer is closed first, the program is stopped. */
EtlWriter *etl_write_to_command(EtlText arguments, EtlError *error);

/* Compresses if `path` ends in .gz, .zst or .zip. */
EtlWriter *etl_write_compressed(EtlWriter *inner, const char *path, EtlError *error);

/* Takes UTF-8 in whole characters. One that `continues` a file writes no byte-order mark. The names
 * must outlive the writer. */
EtlWriter *etl_write_encoded(EtlWriter *inner, const char *encoding, bool continues,
                             const char *name, EtlError *error);

#endif
