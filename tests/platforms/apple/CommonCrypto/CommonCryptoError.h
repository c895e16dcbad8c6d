/* Stands in for Apple's header, which mimalloc includes. */
typedef int CCRNGStatus;
enum { kCCSuccess = 0 };
