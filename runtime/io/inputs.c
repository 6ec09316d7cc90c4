#include "runtime/io/inputs.h"

#include "runtime/abi/options.h"
#include "runtime/io/decompress.h"
#include "runtime/io/paths.h"

bool etl_inputs_open(EtlInputs *inputs, const EtlValue *options, EtlError *error)
{
    const EtlValue *compression = &options[ETL_OPTION_COMPRESSION];
    *inputs = (EtlInputs){.compression = compression->is_null ? NULL : compression->text.data};
    return etl_find_files(options, &inputs->paths, error);
}

static EtlReader *open_single(const char *path, const char *method, EtlError *error)
{
    if (!method)
        method = etl_has_suffix(path, ".gz")    ? "gzip"
                 : etl_has_suffix(path, ".zst") ? "zstd"
                                                : NULL;
    EtlReader *reader = etl_open_file(path, error);
    return reader && method ? etl_open_decompressor(reader, method, error) : reader;
}

EtlReader *etl_inputs_next(EtlInputs *inputs, EtlError *error)
{
    for (;;) {
        EtlReader *member = inputs->archive ? etl_archive_next(inputs->archive, error) : NULL;
        if (member || error->is_set || inputs->next == inputs->paths.length)
            return member;
        const char *path = inputs->paths.data + inputs->next;
        inputs->next += strlen(path) + 1;
        etl_archive_release(inputs->archive);
        inputs->archive = NULL;
        if (!etl_has_suffix(path, ".zip"))
            return open_single(path, inputs->compression, error);
        inputs->archive = etl_archive_open(path, error);
    }
}

void etl_inputs_close(EtlInputs *inputs)
{
    etl_archive_release(inputs->archive);
    etl_buffer_free(&inputs->paths);
}
