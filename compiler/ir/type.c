#include "compiler/ir/type.h"

const char *type_kind_name(TypeKind kind)
{
#define AS_WORD(id, word) word,
    static const char *const words[] = {
        ETL_TYPES(AS_WORD) "handle",
        "any",
        "printed",
        "NULL",
        "invalid"
    };
#undef AS_WORD
    return words[kind];
}

const char *type_name(Arena *arena, Type type)
{
    if (type.size == 0)
        return type_kind_name(type.kind);
    return type.kind == TYPE_DECIMAL ? arena_format(arena, "decimal(%d, %d)", type.size, type.scale)
                                     : arena_format(arena, "text(%d)", type.size);
}

size_t type_storage(Type type)
{
    if (type_is_string(type))
        return sizeof(EtlText);
    return type.kind == TYPE_DECIMAL && !type_is_narrow(type) ? sizeof(EtlDecimal)
                                                              : sizeof(int64_t);
}
