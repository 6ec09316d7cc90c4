/* The types of values. */
#ifndef ETLC_IR_TYPE_H
#define ETLC_IR_TYPE_H

#include "compiler/syntax/arena.h"

/* The language's types keep their EtlKind numbers. */
typedef enum {
#define AS_ENUM(id, word) TYPE_##id,
    ETL_TYPES(AS_ENUM)
#undef AS_ENUM
        TYPE_HANDLE, /* a pointer that library functions pass to each other */
    TYPE_ANY,        /* of parameters only */
    TYPE_PRINTED,    /* likewise */
    TYPE_NULL,       /* of a NULL that has not yet taken a type */
    TYPE_INVALID,    /* of what has been reported already */
} TypeKind;

enum { INT_DIGITS = 19 };

typedef struct {
    TypeKind kind;
    int size; /* a decimal's precision, or a text's most characters; 0 if it is open */
    int scale;
} Type;

#define TYPE(id) ((Type){TYPE_##id, 0, 0})

const char *type_kind_name(TypeKind kind);
const char *type_name(Arena *arena, Type type);

static inline Type decimal_type(int precision, int scale)
{
    return (Type){TYPE_DECIMAL, precision < ETL_DECIMAL_DIGITS ? precision : ETL_DECIMAL_DIGITS,
                  scale};
}

static inline bool type_is_number(Type type)
{
    return type.kind == TYPE_INT || type.kind == TYPE_DECIMAL || type.kind == TYPE_FLOAT;
}

static inline bool type_is_temporal(Type type)
{
    return type.kind >= TYPE_DATE && type.kind <= TYPE_TIMESTAMPTZ;
}

/* Whether it is held as an EtlText. */
static inline bool type_is_string(Type type)
{
    return type.kind == TYPE_TEXT || type.kind == TYPE_BYTES;
}

static inline bool type_is_narrow(Type type)
{
    return type.kind == TYPE_DECIMAL && type.size > 0 && type.size <= ETL_NARROW_DIGITS;
}

/* The bytes that a value takes in memory, which is also their alignment up to 16. */
size_t type_storage(Type type);

#endif
