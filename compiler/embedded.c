#include "compiler/embedded.h"

#define AS_DEFINITION(name, file)                                                                  \
    __asm__(".pushsection .rodata\n.balign 16\n" #name "_start:\n.incbin \"" file "\"\n" #name     \
            "_end:\n.byte 0\n.popsection");                                                        \
    EtlText embedded_##name(void)                                                                  \
    {                                                                                              \
        __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[];      \
        return (EtlText){name##_start, (size_t)((uintptr_t)name##_end - (uintptr_t)name##_start)}; \
    }

EMBEDDED_FILES(AS_DEFINITION)
