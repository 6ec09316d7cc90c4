/* A source's files, one after another, each unpacked as its name says. */
#ifndef ETL_IO_INPUTS_H
#define ETL_IO_INPUTS_H

#include "runtime/io/archive.h"

typedef struct {
    EtlBuffer paths;
    size_t next;
    const char *compression; /* of every file, whatever its name; or NULL */
    EtlArchive *archive;
} EtlInputs;

/* Whatever it returns, the inputs must be closed, and only after their readers. */
bool etl_inputs_open(EtlInputs *inputs, const EtlValue *options, EtlError *error);
/* NULL after the last, or after an error. */
EtlReader *etl_inputs_next(EtlInputs *inputs, EtlError *error);
void etl_inputs_close(EtlInputs *inputs);

#endif
