/* Stands in for Apple's header, which mimalloc includes. */
#include <stddef.h>
int CCRandomGenerateBytes(void *bytes, size_t count);
