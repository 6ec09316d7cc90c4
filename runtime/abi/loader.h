/* The constant data by which compiled control files describe themselves to the runtime. */
#ifndef ETL_ABI_LOADER_H
#define ETL_ABI_LOADER_H

#include "runtime/abi/plan.h"

/* The compiler copies these structs into programs byte for byte. Unlike padding, a spare member is
 * zeroed, so the same source gives the same program. */
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wpadded"

/* The loader fills in these variables from its command line, then runs the job. */
typedef struct {
    const char *name;
    const char *control; /* the control file's text */
    EtlJobCode *job;
    int32_t source_options;
    int32_t bad_options; /* of the sink for bad rows */
    int32_t error_limit;
    bool is_oracle;
    char spare[3];
} EtlTable;

typedef struct {
    const EtlTable *tables;
    int32_t table_count;
    int32_t variable_count;
    uint64_t cpu_features;
} EtlLoader;

#pragma clang diagnostic pop

/* A whole loader: returns its exit status. */
int etl_loader_main(int argument_count, char **arguments, const EtlLoader *loader);

#endif
