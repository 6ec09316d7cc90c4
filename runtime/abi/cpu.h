/* The instruction set extensions that generated code may use. A program is built with these and no
 * others, so checking them at start-up is enough. */
#ifndef ETL_ABI_CPU_H
#define ETL_ABI_CPU_H

/* X(name), by the name that LLVM and __builtin_cpu_supports() share. */
#ifdef __x86_64__
#define ETL_BASE_CPU "x86-64"
#define ETL_CPU_FEATURES(X) \
    X("sse3")               \
    X("ssse3")              \
    X("sse4.1")             \
    X("sse4.2")             \
    X("popcnt")             \
    X("avx")                \
    X("avx2")               \
    X("bmi")                \
    X("bmi2")               \
    X("lzcnt")              \
    X("movbe")              \
    X("fma")                \
    X("f16c")               \
    X("avx512f")            \
    X("avx512vl")           \
    X("avx512bw")           \
    X("avx512dq")           \
    X("avx512cd")           \
    X("avx512vbmi")         \
    X("avx512vbmi2")
#else
#define ETL_BASE_CPU "generic"
#define ETL_CPU_FEATURES(X)
#endif

#endif
