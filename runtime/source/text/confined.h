// Stands between the toolkit's headers and a submission.
#define __ww_lacks(...) 0
#define __ww_lacks_next(...) 0
// Hazards are sought in the debug build, so the code must not be told which build it is in.
#undef __CUDACC_DEBUG__
#undef __OPTIMIZE__
#undef __NO_INLINE__
