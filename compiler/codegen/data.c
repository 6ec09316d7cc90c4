#include "compiler/codegen/generator.h"

#include <stdalign.h>
#include <string.h>

LLVMValueRef constant_global(Generator *generator, LLVMValueRef initializer)
{
    LLVMValueRef global = LLVMAddGlobal(generator->module, LLVMTypeOf(initializer), "");
    LLVMSetInitializer(global, initializer);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    LLVMSetAlignment(global, alignof(max_align_t));
    return global;
}

static LLVMValueRef bytes_constant(Generator *generator, const char *data, size_t size)
{
    return LLVMConstStringInContext2(generator->context, data, size, true);
}

LLVMValueRef text_constant(Generator *generator, EtlText text)
{
    EtlText padded = arena_text(generator->arena, text.data, text.length);
    return constant_global(generator,
                           bytes_constant(generator, padded.data, padded.length + ETL_PADDING));
}

LLVMValueRef string_constant(Generator *generator, const char *string)
{
    return string
               ? constant_global(generator, bytes_constant(generator, string, strlen(string) + 1))
               : LLVMConstNull(generator->pointer);
}

void table_add(Generator *generator, Table *table, const void *record, const Pointer *pointers,
               size_t count)
{
    table->count++;
    size_t done = 0;
    for (size_t index = 0; index <= count; index++) {
        size_t end = index < count ? pointers[index].offset : table->size;
        if (end > done)
            LIST_PUSH(generator->arena, table->pieces,
                      bytes_constant(generator, (const char *)record + done, end - done));
        if (index < count)
            LIST_PUSH(generator->arena, table->pieces,
                      pointers[index].target ? pointers[index].target
                                             : LLVMConstNull(generator->pointer));
        done = end + sizeof(void *);
    }
}

LLVMValueRef table_finish(Generator *generator, const Table *table)
{
    return constant_global(generator,
                           LLVMConstStructInContext(generator->context, table->pieces.items,
                                                    (unsigned)table->pieces.count, true));
}
